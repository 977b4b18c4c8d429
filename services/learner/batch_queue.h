#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <thread>

#include "core/replay/batch.h"
#include "lib/base/status.h"

namespace empower {

// Fetches batches on a thread of its own, a few ahead, so that updates wait for no RPC.
class BatchQueue {
 public:
  using Fetched = absl::StatusOr<Batch>;

  // Calls `fetch` for the updates from `first` to `last`, or until it fails. Destruction calls
  // `interrupt`, which must make a waiting `fetch` return.
  BatchQueue(std::function<Fetched(int64_t)> fetch, std::function<void()> interrupt, int64_t first,
             int64_t last);
  ~BatchQueue();

  // The next result, adding to `waited` only if there is none yet. For one thread, and not after a
  // failure or the last batch.
  Fetched Pop(absl::Duration& waited);

 private:
  bool Push(Fetched batch);

  std::function<void()> interrupt_;
  absl::Mutex mu_;
  std::deque<Fetched> batches_ ABSL_GUARDED_BY(mu_);
  bool closing_ ABSL_GUARDED_BY(mu_) = false;
  std::jthread thread_;
};

}  // namespace empower
