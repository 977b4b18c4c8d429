#include "core/run/actor.h"

namespace empower {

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
