#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>

#include "lib/nn/runtime.h"
#include "lib/nn/tensors.h"

namespace empower {

// Runs a training step again and again: on the CPU with a training's threads, and on a GPU as a
// CUDA graph with TF32 products, which is recorded once and then replayed.
//
// So a step must be the same operations each time, on inputs of the same shapes, and must leave its
// results in tensors that it changes in place. It may not draw random numbers, read a value back or
// copy from the host: all that varies comes in as inputs. Not thread-safe.
class StepRunner {
 public:
  using Step = std::function<void(const NamedTensors&)>;

  explicit StepRunner(at::Device device) : device_(device) {}

  // `inputs` are on the CPU, and `step` gets them on the device. It does not wait for a GPU.
  void Run(const NamedTensors& inputs, TrainingThreads& threads, const Step& step);

 private:
  class Graph;

  at::Device device_;
  std::shared_ptr<Graph> graph_;
};

}  // namespace empower
