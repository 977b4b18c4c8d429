#pragma once

#include <memory>
#include <stop_token>

#include "core/estimator/cells/training_log.h"
#include "core/estimator/estimate.h"
#include "lib/base/status.h"

namespace empower {

// Lists a discrete log's states, and solves for the values at which temporal differences on its
// steps would end, so the trainer's updates have nothing to do. Sets `info.layout`. Null unless the
// actions are discrete, and the states few and often visited.
absl::StatusOr<std::unique_ptr<EstimateTrainer>> SolveTable(const Dataset& data,
                                                            const TrainingLog& log, ModelInfo& info,
                                                            const std::stop_token& stop);

}  // namespace empower
