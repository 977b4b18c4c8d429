#pragma once

#include <stop_token>

#include "app/runs/run.h"

namespace empower {

// Starts a prepared run's services on this machine, and keeps them alive until it is finished.
absl::Status LearnWithServices(const RunRequest& request, const RunJob& job,
                               const Settings& settings, const std::stop_token& stop);

}  // namespace empower
