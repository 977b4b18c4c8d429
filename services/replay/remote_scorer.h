#pragma once

#include <stop_token>
#include <string>

#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "lib/rpc/secrets.h"
#include "services/replay/offline_data.h"

namespace empower {

struct RemoteScorer {
  std::string model_id;
  std::string model_env;
  // Waits out an absent estimator until stopped. FAILED_PRECONDITION if it then serves another
  // model, so that two models' values never mix.
  Scorer score;
};

// Waits for the estimator at `address`, and checks that its model takes the dataset's states and,
// for a run that `is_new`, knows some of them.
absl::StatusOr<RemoteScorer> ConnectScorer(const std::string& address,
                                           const Credentials& credentials, const Dataset& dataset,
                                           bool is_new, const std::stop_token& stop);

}  // namespace empower
