#pragma once

#include <stop_token>
#include <string>

#include "core/replay/offline_data.h"
#include "core/run/actor.h"
#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "services/rpc/secrets.h"

namespace empower {

// Waits for the estimator at `address`, and checks that its model takes the dataset's states and,
// for a run that `is_new`, knows some of them. Scoring waits out an absent estimator until stopped,
// and is FAILED_PRECONDITION if that then serves another model, so that two models' values never
// mix.
absl::StatusOr<ScoringModel> ConnectScorer(const std::string& address,
                                           const Credentials& credentials, const Dataset& dataset,
                                           bool is_new, const std::stop_token& stop);

// Waits for the estimator at `address`. The detours' calls wait out its absence until stopped.
absl::StatusOr<SkillDetours> ConnectSkills(const ActorSettings& settings,
                                           const std::string& address,
                                           const Credentials& credentials,
                                           const std::stop_token& stop);

}  // namespace empower
