#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <c10/core/Device.h>
#include <c10/core/InferenceMode.h>

#include <cstdint>
#include <functional>
#include <future>
#include <string_view>
#include <thread>

#include "lib/base/status.h"

namespace empower {

// Sets the process up for many small tensor operations: one LibTorch thread unless a
// TrainingThreads is alive, and freed memory kept for reuse. Call it first in main.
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

// Takes "auto", "cpu" or "cuda".
absl::StatusOr<c10::Device> ChooseDevice(std::string_view name);

// Runs the two independent halves of an update side by side, which for small networks gains far
// more than splitting each operation. One and two threads give identical results.
class TrainingThreads {
 public:
  // Uses up to `limit` cores, or all if it is 0; beyond two they go to LibTorch's operations.
  explicit TrainingThreads(int64_t limit);
  ~TrainingThreads();

  // Returns when both are done, and passes on what either throws.
  void Run(const std::function<void()>& first, const std::function<void()>& second);

 private:
  void Help();

  absl::Mutex mu_;
  std::packaged_task<void()> job_ ABSL_GUARDED_BY(mu_);
  bool closing_ ABSL_GUARDED_BY(mu_) = false;
  std::jthread helper_;
};

}  // namespace empower
