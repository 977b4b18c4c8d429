#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "core/replay/settings.h"
#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "services/rpc/endpoints.h"

namespace empower {

struct ReplayJob {
  ReplaySettings settings;
  // Takes the id of the dataset that the store was written for, or an empty one.
  std::function<absl::StatusOr<Dataset>(const std::string&)> read_data;
  fs::path store;         // The journal.
  std::string estimator;  // Empty to score nothing.
};

// Serves ReplayService until stopped. It is ready once the estimator has scored the dataset.
absl::Status ServeReplay(const Endpoints& endpoints, const ReplayJob& job,
                         const std::stop_token& stop);

}  // namespace empower
