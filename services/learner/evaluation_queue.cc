#include "services/learner/evaluation_queue.h"

#include <utility>

namespace empower {

void EvaluationQueue::Push(EvaluationJob job) {
  const int64_t update = job.update;
  const absl::MutexLock lock(mu_);
  waiting_[update] = std::move(job);
  if (waiting_.size() > kCapacity) waiting_.erase(waiting_.begin());
}

std::optional<EvaluationJob> EvaluationQueue::Take(absl::Duration patience) {
  const auto any = [&]() ABSL_SHARED_LOCKS_REQUIRED(mu_) { return !waiting_.empty(); };
  const absl::MutexLock lock(mu_);
  if (!mu_.AwaitWithTimeout(absl::Condition(&any), patience)) return std::nullopt;
  ++taken_;
  return std::move(waiting_.extract(waiting_.begin()).mapped());
}

void EvaluationQueue::Return(EvaluationJob job, std::optional<Evaluation> result) {
  const int64_t update = job.update;
  const absl::MutexLock lock(mu_);
  --taken_;
  if (result.has_value()) {
    results_[update] = *std::move(result);
  } else {
    waiting_[update] = std::move(job);
  }
}

std::map<int64_t, Evaluation> EvaluationQueue::TakeResults() {
  const absl::MutexLock lock(mu_);
  return std::exchange(results_, {});
}

bool EvaluationQueue::AwaitAll(absl::Duration patience) {
  const auto none = [&]()
                        ABSL_SHARED_LOCKS_REQUIRED(mu_) { return waiting_.empty() && taken_ == 0; };
  const absl::MutexLock lock(mu_);
  return mu_.AwaitWithTimeout(absl::Condition(&none), patience);
}

}  // namespace empower
