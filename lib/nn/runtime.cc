#include "lib/nn/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <absl/cleanup/cleanup.h>
#include <malloc.h>
#include <omp.h>

#include <algorithm>

#include "lib/base/names.h"
#include "lib/base/threads.h"

namespace empower {

void ConfigureTorch() {
  at::set_num_threads(1);
  // LibTorch's own copy of oneDNN must stay idle beside the one that kernels.cc links.
  at::globalContext().setUserEnabledMkldnn(false);
  // By default glibc returns each freed tensor to the kernel and page-faults it in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

SerialInference::SerialInference() : threads_before_(at::get_num_threads()) {
  omp_set_num_threads(1);
}

SerialInference::~SerialInference() { omp_set_num_threads(threads_before_); }

absl::StatusOr<c10::Device> ChooseDevice(std::string_view name) {
  if (name == "cpu") return c10::Device(c10::kCPU);
  if (name != "auto" && name != "cuda") return UnknownName("device", name, {"auto", "cpu", "cuda"});
  if (at::hasCUDA()) return c10::Device(c10::kCUDA);
  if (name == "auto") return c10::Device(c10::kCPU);
  return Refused("--device cuda needs a GPU and a CUDA build of LibTorch");
}

TrainingThreads::TrainingThreads(int64_t limit) {
  const int cores = AvailableCores();
  const int threads = limit == 0 ? cores : std::min(static_cast<int>(limit), cores);
  at::set_num_threads(std::max(threads / 2, 1));
  if (threads > 1) helper_ = std::jthread([this] { Help(); });
}

TrainingThreads::~TrainingThreads() {
  at::set_num_threads(1);
  const absl::MutexLock lock(mu_);
  closing_ = true;
}

void TrainingThreads::Run(const std::function<void()>& first, const std::function<void()>& second) {
  if (!helper_.joinable()) {
    first();
    second();
    return;
  }
  std::future<void> helped;
  {
    const absl::MutexLock lock(mu_);
    job_ = std::packaged_task<void()>(second);
    helped = job_.get_future();
  }
  {
    const absl::Cleanup wait = [&] { helped.wait(); };
    first();
  }
  helped.get();
}

void TrainingThreads::Help() {
  at::init_num_threads();
  const auto ready = [this]()
                         ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) { return closing_ || job_.valid(); };
  while (true) {
    std::packaged_task<void()> job;
    {
      const absl::MutexLock lock(mu_, absl::Condition(&ready));
      if (closing_) return;
      job = std::move(job_);
    }
    job();
  }
}

}  // namespace empower
