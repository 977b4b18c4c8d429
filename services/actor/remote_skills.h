#pragma once

#include <stop_token>
#include <string>

#include "core/run/skill_detours.h"
#include "services/rpc/secrets.h"

namespace empower {

// Waits for the estimator at `address`. The detours' calls wait out its absence until stopped.
absl::StatusOr<SkillDetours> ConnectSkills(const ActorSettings& settings,
                                           const std::string& address,
                                           const Credentials& credentials,
                                           const std::stop_token& stop);

}  // namespace empower
