#include "core/run/placed_policy.h"

namespace empower {

absl::StatusOr<PlacedPolicy> PlacedPolicy::Decode(std::string_view bytes) {
  ASSIGN_OR_RETURN(const GoalPolicy policy, GoalPolicy::Decode(bytes));
  const PolicySpec& spec = policy.spec();
  ASSIGN_OR_RETURN(const World* world, FindWorld(spec.env));
  RETURN_IF_ERROR(world->spec().CheckSizes("the policy", spec.observation_size, spec.action_size));
  return PlacedPolicy{.policy = policy, .world = world};
}

absl::StatusOr<Evaluation> PlacedPolicy::Evaluate(EvaluationPlan plan,
                                                  const std::stop_token& stop) const {
  if (plan.task.empty()) plan.task = policy.spec().task;
  const auto mean_action = [&](PolicyInput& input) { return policy.Act(input); };
  return empower::Evaluate(*world, mean_action, plan, stop);
}

}  // namespace empower
