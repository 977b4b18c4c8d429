#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/status.h"
#include "lib/envs/situation.h"
#include "lib/rpc/secrets.h"
#include "services/actor/settings.h"

namespace empower {

// Exploration by the estimator's own skills. An episode is cut into stretches, and some of them
// follow one random skill in place of the policy.
struct SkillDetours {
  // Waits for the estimator at `address`. Calls wait out its absence until stopped.
  static absl::StatusOr<SkillDetours> Connect(const ActorSettings& settings,
                                              const std::string& address,
                                              const Credentials& credentials,
                                              const std::stop_token& stop);

  // `actions`, with those of the rows that are on a detour replaced.
  absl::StatusOr<Matrix> Apply(const Situation& situation, Matrix actions) const;

  ActorSettings settings;
  int64_t skills = 0;
  // The action of each row's skill, end to end.
  std::function<absl::StatusOr<std::vector<float>>(const Matrix& states,
                                                   const std::vector<int32_t>& skills)>
      act;
};

}  // namespace empower
