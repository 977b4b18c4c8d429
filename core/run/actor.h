#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/run/explorer.h"
#include "core/run/placed_policy.h"
#include "core/run/settings.h"
#include "lib/base/status.h"
#include "lib/data/policy_input.h"

namespace empower {

// Exploration by the estimator's own skills. An episode is cut into segments, and some of them
// follow one random skill in place of the policy.
struct SkillDetours {
  // `actions`, with those of the rows that are on a detour replaced.
  absl::StatusOr<Matrix> Apply(const PolicyInput& input, Matrix actions) const;

  ActorSettings settings;
  int64_t skills = 0;  // This and `act` are needed only if the settings ask for detours.
  // The action of each row's skill.
  std::function<absl::StatusOr<Matrix>(const Matrix& states, const std::vector<int64_t>& skills)>
      act;
};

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
