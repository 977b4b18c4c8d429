#pragma once

#include <stop_token>
#include <string>

#include "core/run/learner.h"
#include "lib/base/status.h"
#include "services/rpc/endpoints.h"

namespace empower {

// Serves LearnerService while `learn` trains on the batches of the replay at `replay`, writing to
// `folder`. Returns what that does.
absl::Status ServeLearner(const Endpoints& endpoints, const RunJob& job, const std::string& replay,
                          const fs::path& folder, const Learn& learn, const std::stop_token& stop);

}  // namespace empower
