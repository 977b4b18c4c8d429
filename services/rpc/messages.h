#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/replay/batch.h"
#include "core/replay/chunk.h"
#include "core/replay/offline_data.h"
#include "empower/v1/learner.pb.h"
#include "empower/v1/replay.pb.h"
#include "lib/analysis/evaluation.h"

namespace empower {

// Between replay.proto's messages and the core's types.

v1::AddChunksRequest ToMessage(const std::vector<Chunk>& chunks, const std::string& data_id);
absl::StatusOr<std::vector<Chunk>> FromMessage(const v1::AddChunksRequest& message);

v1::GetDataInfoResponse ToMessage(const DataInfo& info);
DataInfo FromMessage(const v1::GetDataInfoResponse& message);

v1::SampleRequest ToMessage(const BatchPlan& plan);
absl::StatusOr<BatchPlan> FromMessage(const v1::SampleRequest& message);

v1::SampleResponse ToMessage(const Batch& batch);
// INVALID_ARGUMENT unless it has `rows` rows of each of these fields.
absl::StatusOr<Batch> FromMessage(const v1::SampleResponse& message, int64_t rows,
                                  const std::map<std::string, int64_t>& widths);

v1::EvaluateRequest ToMessage(const Evaluation& evaluation);
// INVALID_ARGUMENT unless it holds `episodes` episodes, each with one goal and finite positions.
absl::StatusOr<Evaluation> FromMessage(const v1::EvaluateRequest& message, int64_t episodes);

}  // namespace empower
