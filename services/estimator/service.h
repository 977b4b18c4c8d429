#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "core/estimator/model.h"
#include "core/estimator/training.h"
#include "lib/base/status.h"
#include "services/estimator/query_queue.h"
#include "services/rpc/endpoints.h"

namespace empower {

struct EstimatorJob {
  // Loads or trains the first model, passing on any training reports.
  std::function<absl::StatusOr<Model>(const TrainingObserver&)> first_model;
  // Whenever this file changes, the model in it takes over, unless it is damaged or takes other
  // columns. Empty for no such file.
  fs::path watched;
  // Where a training writes, if one does.
  fs::path folder;
  // Return once there is a first model, instead of serving it.
  bool train_only = false;
  std::string device = "auto";
  QueueSettings queue;
};

// Serves EstimatorService until stopped. It answers health checks and metrics at once, and is ready
// when it has its first model.
absl::Status ServeEstimator(const Endpoints& endpoints, const EstimatorJob& job,
                            const std::stop_token& stop);

}  // namespace empower
