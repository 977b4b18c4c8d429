#include "services/learner/batch_queue.h"

#include <absl/time/clock.h>

#include <utility>

namespace empower {

BatchQueue::BatchQueue(std::function<Fetched(int64_t)> fetch, std::function<void()> interrupt,
                       int64_t first, int64_t last)
    : interrupt_(std::move(interrupt)), thread_([this, fetch = std::move(fetch), first, last] {
        for (int64_t update = first; update <= last; ++update) {
          Fetched batch;
          const absl::Status status = Catching([&] { return (batch = fetch(update)).status(); });
          if (!Push(status.ok() ? std::move(batch) : status) || !status.ok()) return;
        }
      }) {}

BatchQueue::~BatchQueue() {
  interrupt_();
  const absl::MutexLock lock(mu_);
  closing_ = true;
}

bool BatchQueue::Push(Fetched batch) {
  const absl::MutexLock lock(mu_);
  batches_.push_back(std::move(batch));
  // Refilling in bursts wakes this thread, and replay's, less often.
  const auto low = [this]()
                       ABSL_SHARED_LOCKS_REQUIRED(mu_) { return closing_ || batches_.size() <= 4; };
  if (batches_.size() >= 12) mu_.Await(absl::Condition(&low));
  return !closing_;
}

BatchQueue::Fetched BatchQueue::Pop(absl::Duration& waited) {
  const absl::MutexLock lock(mu_);
  if (batches_.empty()) {
    const auto any = [this]() ABSL_SHARED_LOCKS_REQUIRED(mu_) { return !batches_.empty(); };
    const absl::Time start = absl::Now();
    mu_.Await(absl::Condition(&any));
    waited += absl::Now() - start;
  }
  Fetched batch = std::move(batches_.front());
  batches_.pop_front();
  return batch;
}

}  // namespace empower
