#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "lib/analysis/evaluation.h"

namespace empower {

struct EvaluationJob {
  int64_t update = 0;
  std::string policy;
  int64_t episodes = 0;
  uint64_t seed = 0;
  absl::Time taken_at;
};

// Policies on their way to an actor and results on their way back. Thread-safe.
class EvaluationQueue {
 public:
  // Past this many open jobs the oldest is forgotten, so absent actors cost no memory.
  static constexpr size_t kCapacity = 8;
  // A worker may be alive and stuck. After this long, or three times what its episodes have ever
  // taken, its job goes to another as well. The first result counts.
  static constexpr absl::Duration kLeastPatience = absl::Seconds(30);

  void Push(EvaluationJob job);
  // The oldest job that is waiting or overdue, if one comes in time. The caller must Return it.
  std::optional<EvaluationJob> Take(absl::Duration patience, absl::Time now = absl::Now());
  // Without a result the job waits for another worker.
  void Return(const EvaluationJob& job, std::optional<Evaluation> result,
              absl::Time now = absl::Now());

  // The results since the last call, by update.
  std::map<int64_t, Evaluation> TakeResults();
  // Whether fewer than `count` jobs are open in time.
  bool AwaitFewerThan(size_t count, absl::Duration patience);

 private:
  struct Open {
    EvaluationJob job;
    int64_t workers = 0;
    absl::Time due_at = absl::InfinitePast();  // For the next worker.
  };

  absl::Mutex mu_;
  std::map<int64_t, Open> open_ ABSL_GUARDED_BY(mu_);
  std::set<int64_t> answered_ ABSL_GUARDED_BY(mu_);
  absl::Duration slowest_episode_ ABSL_GUARDED_BY(mu_);
  std::map<int64_t, Evaluation> results_ ABSL_GUARDED_BY(mu_);
};

}  // namespace empower
