#pragma once

#include <stop_token>
#include <string>

#include "lib/base/status.h"
#include "lib/rpc/endpoints.h"
#include "services/learner/run_job.h"

namespace empower {

// Serves LearnerService and trains on the batches of the replay at `replay`. Returns OK when the
// run is finished, CANCELLED after a stop, and OUT_OF_RANGE if it diverged. `settings_yaml` is kept
// in the run folder.
absl::Status ServeLearner(const Endpoints& endpoints, const RunJob& job, const std::string& replay,
                          const std::string& settings_yaml, const std::stop_token& stop);

}  // namespace empower
