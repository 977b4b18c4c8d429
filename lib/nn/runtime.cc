#include "lib/nn/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/ones.h>
#include <absl/base/no_destructor.h>
#include <absl/cleanup/cleanup.h>
#include <c10/core/CPUAllocator.h>
#include <malloc.h>
#include <omp.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "lib/base/names.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

constexpr int kKeptBytes = 128 << 20;

thread_local bool is_training = false;

void AsTraining(const std::function<void()>& body) {
  const absl::Cleanup restore = [before = std::exchange(is_training, true)] {
    is_training = before;
  };
  at::internal::lazy_init_num_threads();
  body();
}

void ForEach(int64_t count, const std::function<void(int64_t)>& work) {
  if (is_training && count > 1) {
    tbb::parallel_for(
        int64_t{0}, count, [&](int64_t i) { AsTraining([&] { work(i); }); },
        tbb::simple_partitioner());
  } else {
    for (int64_t i = 0; i < count; ++i) work(i);
  }
}

// LibTorch's own allocator, but for its error, which would look like any other.
class ThrowingAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    try {
      return own_->allocate(bytes);
    } catch (const c10::Error&) {
      throw std::bad_alloc();
    }
  }
  c10::DeleterFnPtr raw_deleter() const override { return own_->raw_deleter(); }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    own_->copy_data(to, from, bytes);
  }

 private:
  c10::Allocator* own_ = c10::GetDefaultCPUAllocator();
};

// A GPU may be too old for the build, full, or reserved by another process.
absl::Status CheckGpu() {
  if (!at::hasCUDA()) return Refused("--device cuda needs a GPU and a CUDA build of LibTorch");
  try {
    at::ones({1}, at::kCUDA).cpu();
  } catch (const c10::Error& error) {
    return Refused("the GPU cannot be used: ", error.what_without_backtrace());
  }
  return absl::OkStatus();
}

}  // namespace

void ConfigureTorch() {
  at::set_num_threads(1);
  static absl::NoDestructor<ThrowingAllocator> allocator;
  c10::SetCPUAllocator(allocator.get());
  // LibTorch's own copy of oneDNN must stay idle beside the one that kernels.cc links.
  at::globalContext().setUserEnabledMkldnn(false);
  // By default glibc returns each freed tensor to the kernel and page-faults it in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

SerialInference::SerialInference() : threads_before_(at::get_num_threads()) {
  omp_set_num_threads(1);
}

SerialInference::~SerialInference() { omp_set_num_threads(threads_before_); }

absl::StatusOr<c10::Device> ChooseDevice(std::string_view name) {
  if (name == "cpu") return c10::Device(c10::kCPU);
  if (name != "auto" && name != "cuda") return UnknownName("device", name, {"auto", "cpu", "cuda"});
  absl::Status usable = CheckGpu();
  if (usable.ok()) return c10::Device(c10::kCUDA);
  if (name == "auto") return c10::Device(c10::kCPU);
  return usable;
}

struct TrainingThreads::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

TrainingThreads::TrainingThreads(int64_t limit)
    : arena_(std::make_unique<Arena>(
          limit == 0 ? AvailableCores() : std::min(static_cast<int>(limit), AvailableCores()))) {
  // An update frees and takes the same memory each time. With this much padding, glibc also keeps
  // the heaps of threads other than the main one.
  mallopt(M_TRIM_THRESHOLD, 8 * kKeptBytes);
  mallopt(M_TOP_PAD, 64 << 20);
}

TrainingThreads::~TrainingThreads() {
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  mallopt(M_TOP_PAD, 128 << 10);
}

void TrainingThreads::Run(const std::function<void()>& body) {
  if (arena_->max_concurrency() == 1) {
    body();
  } else {
    arena_->execute([&] { AsTraining(body); });
  }
}

void SideBySide(const std::vector<std::function<void()>>& tasks) {
  ForEach(std::ssize(tasks), [&](int64_t i) { tasks[i](); });
}

void ShareOut(int64_t count, const std::function<void(int64_t)>& work) {
  if (is_training && count > 1) {
    // A thread that waits inside a backward pass must not pick up another network's whole task.
    tbb::this_task_arena::isolate([&] { ForEach(count, work); });
  } else {
    ForEach(count, work);
  }
}

}  // namespace empower
