#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "empower/v1/learner.pb.h"
#include "lib/base/latest.h"
#include "services/learner/evaluation_queue.h"

namespace empower {

// What the training loop and the RPC handlers tell each other. Thread-safe.
struct Board {
  enum class Phase : uint8_t { kRunning, kFinished, kStopping };

  struct PublishedPolicy {
    std::string bytes;
    int64_t updates = 0;
  };

  struct Standing {
    int64_t updates = 0;
    int64_t total_updates = 0;
    int64_t env_steps = 0;
    std::optional<double> success;
  };

  std::atomic<Phase> phase = Phase::kRunning;
  Latest<v1::RunSetting> setting;  // Set before the first policy.
  Latest<PublishedPolicy> policy;
  Latest<Standing> standing;
  EvaluationQueue evaluations;
};

}  // namespace empower
