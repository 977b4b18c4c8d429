#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "core/run/evaluation_queue.h"
#include "core/run/history.h"
#include "lib/base/latest.h"
#include "lib/base/progress.h"

namespace empower {

struct PublishedPolicy {
  std::string bytes;
  int64_t updates = 0;
};

struct LearnerProgress {
  int64_t updates = 0;
  int64_t total_updates = 0;
  int64_t env_steps = 0;
  std::optional<double> success;

  // Starts `bar` if it is empty.
  void Show(std::optional<Progress>& bar) const;
};

// What the learner gives out, to actors and to whoever watches the run. Thread-safe.
struct LearnerOutputs {
  Latest<PublishedPolicy> policy;
  EvaluationQueue evaluations;
  Latest<LearnerProgress> progress;  // As of the last policy.
  Latest<History::Row> diagnostics;
  std::atomic<int64_t> updates = 0;
};

}  // namespace empower
