#pragma once

#include <stop_token>
#include <string_view>

#include "lib/agents/goal_policy.h"
#include "lib/analysis/evaluation.h"
#include "lib/base/status.h"
#include "lib/envs/world.h"

namespace empower {

// A policy file together with the world that it names.
struct PlacedPolicy {
  GoalPolicy policy;
  const World* world = nullptr;

  static absl::StatusOr<PlacedPolicy> Decode(std::string_view bytes);

  // Runs the mean action. If the plan names no task, it is the policy's own.
  absl::StatusOr<Evaluation> Evaluate(EvaluationPlan plan, const std::stop_token& stop) const;
};

}  // namespace empower
