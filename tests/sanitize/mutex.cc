// ThreadSanitizer cannot see inside the prebuilt absl::Mutex, and would call all that it guards a
// race. In this program it is replaced by the standard library's, which ThreadSanitizer knows.

#include <absl/synchronization/mutex.h>

#include <condition_variable>
#include <mutex>

namespace {

struct Standard {
  std::mutex mutex;
  std::condition_variable_any released;
};

// A mutex's one word points to its Standard, which is made on first use and never freed.
Standard& LockOf(std::atomic<intptr_t>& word) {
  if (word.load(std::memory_order_acquire) == 0) {
    intptr_t none = 0;
    word.compare_exchange_strong(none, reinterpret_cast<intptr_t>(new Standard));
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return *reinterpret_cast<Standard*>(word.load(std::memory_order_acquire));
}

}  // namespace

// NOLINTBEGIN(readability-make-member-function-const): the declarations are Abseil's.
void absl::Mutex::lock() { LockOf(mu_).mutex.lock(); }

void absl::Mutex::unlock() {
  Standard& lock = LockOf(mu_);
  lock.mutex.unlock();
  lock.released.notify_all();
}

bool absl::Mutex::AwaitCommon(const Condition& cond, synchronization_internal::KernelTimeout t) {
  Standard& lock = LockOf(mu_);
  lock.released.notify_all();
  return lock.released.wait_until(lock.mutex, t.ToChronoTimePoint(), [&] { return cond.Eval(); });
}

bool absl::Mutex::LockWhenCommon(const Condition& cond, synchronization_internal::KernelTimeout t,
                                 bool /*write*/) {
  lock();
  return AwaitCommon(cond, t);
}
// NOLINTEND(readability-make-member-function-const)
