#pragma once

#include <functional>
#include <stop_token>

#include "lib/base/status.h"
#include "lib/rpc/endpoints.h"
#include "services/estimator/model.h"
#include "services/estimator/training.h"

namespace empower {

// Loads or trains the model to serve, passing on any training reports.
using ModelSource = std::function<absl::StatusOr<Model>(const TrainingObserver&)>;

// Serves EstimatorService until stopped. It answers health checks and metrics at once, and is
// ready when `source` has returned.
absl::Status ServeEstimator(const Endpoints& endpoints, const ModelSource& source,
                            const std::stop_token& stop);

}  // namespace empower
