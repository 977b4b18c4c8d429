#pragma once

#include <cstdint>
#include <functional>
#include <vector>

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

}  // namespace empower
