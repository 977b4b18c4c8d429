#include "core/run/actor.h"

#include <algorithm>

#include "lib/base/random.h"

namespace empower {

absl::StatusOr<Matrix> SkillDetours::Apply(const PolicyInput& input, Matrix actions) const {
  std::vector<int64_t> rows;
  std::vector<int64_t> chosen;
  Matrix states{.columns = input.observations.columns};
  for (int64_t row = 0; row < actions.rows(); ++row) {
    const uint64_t segment_seed =
        DeriveSeed(input.seeds[row], input.steps[row] / settings.skill_steps);
    const double uniform = static_cast<double>(segment_seed >> 11) * 0x1p-53;  // In [0, 1).
    if (uniform >= settings.skill_share) continue;
    rows.push_back(row);
    chosen.push_back(static_cast<int64_t>(DeriveSeed(segment_seed, 0) % skills));
    states.Append(input.observations.Row(row));
  }
  if (rows.empty()) return actions;
  ASSIGN_OR_RETURN(const Matrix detours, act(states, chosen));
  if (detours.columns != actions.columns || detours.rows() != states.rows()) {
    return Refused("the estimator's actions do not have ", actions.columns, " values");
  }
  const auto clamped = [](float value) { return std::clamp(value, -1.0F, 1.0F); };
  for (int64_t i = 0; const int64_t row : rows)
    std::ranges::transform(detours.Row(i++), actions.values.begin() + (row * actions.columns),
                           clamped);
  return actions;
}

absl::StatusOr<Actor> Actor::Start(const World& world, std::string_view task,
                                   const SkillDetours& detours, uint64_t seed, uint64_t id_seed) {
  std::vector<std::unique_ptr<GoalTask>> tasks(detours.settings.envs);
  for (auto& each : tasks) {
    ASSIGN_OR_RETURN(each, world.NewTask(task));
  }
  return Actor{.detours = detours, .explorer = {std::move(tasks), seed, id_seed}};
}

absl::StatusOr<Explorer::Round> Actor::Play(const GoalPolicy& policy) {
  const auto behave = [&](PolicyInput& input, uint64_t seed) {
    return detours.Apply(input, policy.Act(input, seed));
  };
  return explorer.Play(behave, detours.settings.chunk_steps);
}

}  // namespace empower
