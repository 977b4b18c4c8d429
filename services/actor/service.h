#pragma once

#include <stop_token>
#include <string>

#include "core/run/settings.h"
#include "lib/base/status.h"
#include "services/rpc/endpoints.h"

namespace empower {

struct ActorJob {
  ActorSettings settings;
  std::string replay;
  std::string learner;
  std::string estimator;  // Called only for its skills, if the settings ask for them.
};

// Explores with the learner's newest policy, sends the steps to replay, and runs the evaluations
// that the learner hands out. Waits out absent peers. Returns OK when the run is finished.
absl::Status ServeActor(const Endpoints& endpoints, const ActorJob& job,
                        const std::stop_token& stop);

}  // namespace empower
