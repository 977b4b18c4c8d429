#pragma once

#include <c10/core/Device.h>
#include <c10/core/InferenceMode.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "lib/base/status.h"

namespace empower {

// Sets the process up for many small tensor operations: one LibTorch thread, and freed memory kept
// for reuse. Call it first in main.
void ConfigureTorch();

// While it lives, the calling thread's tensor operations record no gradients and use no other
// threads, however the program around them has configured LibTorch.
class SerialInference {
 public:
  SerialInference();
  SerialInference(const SerialInference&) = delete;
  ~SerialInference();

 private:
  c10::InferenceMode no_autograd_;
  int threads_before_;
};

// Takes "cpu", "cuda", or "auto", which is a GPU if one can run this build's code.
absl::StatusOr<c10::Device> ChooseDevice(std::string_view name);

// The cores of a training. Whole networks side by side, and blocks of their rows, gain far more
// than splitting each small operation. The blocks are fixed, so any number of cores gives the same
// bits.
class TrainingThreads {
 public:
  // Uses up to `limit` cores, or all if it is 0.
  explicit TrainingThreads(int64_t limit);
  ~TrainingThreads();

  // Within `body`, the two functions below use these cores. Elsewhere they use only the caller's.
  void Run(const std::function<void()>& body);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

// Both return when all is done, and pass on what is thrown.
// For tasks that call LibTorch freely. They must not be nested.
void SideBySide(const std::vector<std::function<void()>>& tasks);
// Calls `work` for each index below `count`. It may run under another thread's gradient mode.
void ShareOut(int64_t count, const std::function<void(int64_t)>& work);

}  // namespace empower
