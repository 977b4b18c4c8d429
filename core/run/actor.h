#pragma once

#include <cstdint>

#include "core/run/explorer.h"
#include "core/run/placed_policy.h"
#include "core/run/skill_detours.h"

namespace empower {

// Plays rounds of a task with the policies that it is given. Not thread-safe.
struct Actor {
  // `detours` holds the actor's settings. The seeds are those of Explorer.
  static absl::StatusOr<Actor> Start(const World& world, std::string_view task,
                                     const SkillDetours& detours, uint64_t seed, uint64_t id_seed);

  absl::StatusOr<Explorer::Round> Play(const GoalPolicy& policy);

  SkillDetours detours;
  Explorer explorer;
};

}  // namespace empower
