#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/policy_input.h"
#include "lib/envs/world.h"

namespace empower {

struct EvaluatedEpisode {
  bool success = false;
  int64_t steps = 0;
  Point goal;
  Path path;  // Every few steps, both ends included.
};

struct Evaluation {
  std::vector<EvaluatedEpisode> episodes;
  int64_t dropped = 0;  // Unstable episodes, each replaced by a new one.

  double SuccessRate() const;
};

// Gives an action for each row. Must be thread-safe.
using GoalAgent = std::function<Matrix(PolicyInput&)>;

struct EvaluationPlan {
  std::string_view task;
  int64_t episodes = 0;
  uint64_t seed = 0;
  int threads = 1;  // Does not affect the result.
  std::function<void()> on_episode = [] {};
};

absl::StatusOr<Evaluation> Evaluate(const World& world, const GoalAgent& agent,
                                    const EvaluationPlan& plan, const std::stop_token& stop);

}  // namespace empower
