#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <memory>
#include <utility>

namespace empower {

// Holds the newest of a series of immutable values. Thread-safe.
template <typename T>
class Latest {
 public:
  void Set(T value) {
    auto snapshot = std::make_shared<const T>(std::move(value));
    const absl::MutexLock lock(mu_);
    value_.swap(snapshot);
  }

  // Null before the first Set.
  std::shared_ptr<const T> Get() const {
    const absl::MutexLock lock(mu_);
    return value_;
  }

  // Waits for a value other than `seen`; null if none comes in time.
  std::shared_ptr<const T> Next(const std::shared_ptr<const T>& seen,
                                absl::Duration patience) const {
    const auto changed = [&]() ABSL_SHARED_LOCKS_REQUIRED(mu_) { return value_ != seen; };
    const absl::MutexLock lock(mu_);
    return mu_.AwaitWithTimeout(absl::Condition(&changed), patience) ? value_ : nullptr;
  }

 private:
  mutable absl::Mutex mu_;
  std::shared_ptr<const T> value_ ABSL_GUARDED_BY(mu_);
};

}  // namespace empower
