#include "lib/nn/step_runner.h"

#ifdef EMPOWER_CUDA
#include <ATen/Context.h>
#include <ATen/cuda/CUDAGraph.h>
#include <absl/cleanup/cleanup.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAGuard.h>
#endif

namespace empower {

#ifdef EMPOWER_CUDA
class StepRunner::Graph {
 public:
  Graph(const NamedTensors& like, at::Device device) {
    for (const auto& [name, input] : like) inputs_[name] = input.to(device);
  }

  void Run(const NamedTensors& inputs, const Step& step) {
    // From pinned memory, or the copy would wait for the previous step.
    for (const auto& [name, input] : inputs)
      inputs_.at(name).copy_(input.contiguous().pin_memory(), /*non_blocking=*/true);
    if (calls_ <= kWarmUps) {
      // The graph keeps its kernels, so queries can go back to float32.
      at::globalContext().setAllowTF32CuBLAS(true);
      const absl::Cleanup restore = [] { at::globalContext().setAllowTF32CuBLAS(false); };
      c10::cuda::device_synchronize();
      const c10::cuda::CUDAStreamGuard guard(side_stream_);  // The default one cannot be recorded.
      if (calls_ == kWarmUps) graph_.capture_begin();
      step(inputs_);
      if (calls_ == kWarmUps) graph_.capture_end();
      c10::cuda::device_synchronize();
    }
    if (calls_++ >= kWarmUps) graph_.replay();  // Recording runs nothing.
  }

 private:
  // Real steps, in which the libraries set up their handles and workspaces.
  static constexpr int64_t kWarmUps = 3;

  NamedTensors inputs_;
  c10::cuda::CUDAStream side_stream_ = c10::cuda::getStreamFromPool();
  at::cuda::CUDAGraph graph_;
  int64_t calls_ = 0;
};
#endif

void StepRunner::Run(const NamedTensors& inputs, TrainingThreads& threads, const Step& step) {
#ifdef EMPOWER_CUDA
  if (device_.is_cuda()) {
    if (graph_ == nullptr) graph_ = std::make_shared<Graph>(inputs, device_);
    graph_->Run(inputs, step);
    return;
  }
#endif
  TORCH_CHECK(device_.is_cpu(), "this build has no CUDA");
  threads.Run([&] { step(inputs); });
}

}  // namespace empower
