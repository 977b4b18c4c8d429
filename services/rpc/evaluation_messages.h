#pragma once

#include <cstdint>

#include "empower/v1/learner.pb.h"
#include "lib/analysis/evaluation.h"

namespace empower {

v1::EvaluateRequest ToMessage(const Evaluation& evaluation);
// INVALID_ARGUMENT unless it holds `episodes` episodes, each with one goal and finite positions.
absl::StatusOr<Evaluation> FromMessage(const v1::EvaluateRequest& message, int64_t episodes);

}  // namespace empower
