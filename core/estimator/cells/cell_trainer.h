#pragma once

#include <memory>
#include <stop_token>

#include "core/estimator/cells/training_log.h"
#include "core/estimator/estimate.h"
#include "core/estimator/model_info.h"

namespace empower {

// Tests for control, cuts the future into cells and fits the skills. The trainer then learns their
// futures. Sets `info.layout` and `info.verdict.control`.
absl::StatusOr<std::unique_ptr<EstimateTrainer>> PrepareCellTrainer(const Dataset& data,
                                                                    const TrainingLog& log,
                                                                    ModelInfo& info,
                                                                    const std::stop_token& stop);
// With the cells and skills in `file`. The caller restores the rest of its tensors.
absl::StatusOr<std::unique_ptr<EstimateTrainer>> ResumeCellTrainer(const TrainingLog& log,
                                                                   const ModelInfo& info,
                                                                   const TensorFile& file);

}  // namespace empower
