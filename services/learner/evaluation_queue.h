#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "lib/analysis/evaluation.h"

namespace empower {

struct EvaluationJob {
  int64_t update = 0;
  std::string policy;
  int64_t episodes = 0;
  uint64_t seed = 0;
};

// Policies on their way to an actor and results on their way back. Thread-safe.
class EvaluationQueue {
 public:
  // Past this many waiting jobs the oldest is forgotten, so absent actors cost no memory.
  static constexpr size_t kCapacity = 8;

  void Push(EvaluationJob job);
  // The oldest waiting job, if one comes in time. The caller must Return it.
  std::optional<EvaluationJob> Take(absl::Duration patience);
  // Without a result the job waits for another taker.
  void Return(EvaluationJob job, std::optional<Evaluation> result);

  // The results since the last call, by update.
  std::map<int64_t, Evaluation> TakeResults();
  // Whether every job came back in time.
  bool AwaitAll(absl::Duration patience);

 private:
  absl::Mutex mu_;
  std::map<int64_t, EvaluationJob> waiting_ ABSL_GUARDED_BY(mu_);
  int taken_ ABSL_GUARDED_BY(mu_) = 0;
  std::map<int64_t, Evaluation> results_ ABSL_GUARDED_BY(mu_);
};

}  // namespace empower
