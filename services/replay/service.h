#pragma once

#include <stop_token>
#include <string>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/data_options.h"
#include "lib/rpc/endpoints.h"
#include "services/replay/settings.h"

namespace empower {

struct ReplayJob {
  ReplaySettings settings;
  std::string data;
  DataOptions reading;
  fs::path store;  // The journal.
  std::string estimator;
};

// Serves ReplayService until stopped. It is ready once the estimator has scored the dataset.
absl::Status ServeReplay(const Endpoints& endpoints, const ReplayJob& job,
                         const std::stop_token& stop);

}  // namespace empower
