#include "core/run/evaluation_queue.h"

#include <algorithm>
#include <utility>

namespace empower {

void EvaluationQueue::Push(EvaluationJob job) {
  const int64_t update = job.update;
  const absl::MutexLock lock(mu_);
  open_[update] = {.job = std::move(job)};
  if (open_.size() > kCapacity) open_.erase(open_.begin());
}

std::optional<EvaluationJob> EvaluationQueue::Take(absl::Duration patience, absl::Time now) {
  const auto is_due = [&](const auto& entry) { return entry.second.due_at <= now; };
  const auto any = [&]() ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return std::ranges::any_of(open_, is_due);
  };
  const absl::MutexLock lock(mu_);
  if (!mu_.AwaitWithTimeout(absl::Condition(&any), patience)) return std::nullopt;
  Open& open = std::ranges::find_if(open_, is_due)->second;
  open.due_at =
      now + (++open.workers * std::max(kLeastPatience, 3 * open.job.episodes * slowest_episode_));
  open.job.taken_at = now;
  return open.job;
}

void EvaluationQueue::Return(const EvaluationJob& job, std::optional<Evaluation> result,
                             absl::Time now) {
  const absl::MutexLock lock(mu_);
  const auto open = open_.find(job.update);
  if (result.has_value()) {
    // A second result is not needed, and its time may be that of a hang.
    if (!answered_.insert(job.update).second) return;
    slowest_episode_ =
        std::max(slowest_episode_, (now - job.taken_at) / std::max<int64_t>(job.episodes, 1));
    results_[job.update] = *std::move(result);
    open_.erase(job.update);
  } else if (open != open_.end()) {
    --open->second.workers;
    open->second.due_at = absl::InfinitePast();
  }
}

std::map<int64_t, Evaluation> EvaluationQueue::TakeResults() {
  const absl::MutexLock lock(mu_);
  return std::exchange(results_, {});
}

bool EvaluationQueue::AwaitFewerThan(size_t count, absl::Duration patience) {
  const auto few = [&]() ABSL_SHARED_LOCKS_REQUIRED(mu_) { return open_.size() < count; };
  const absl::MutexLock lock(mu_);
  return mu_.AwaitWithTimeout(absl::Condition(&few), patience);
}

}  // namespace empower
