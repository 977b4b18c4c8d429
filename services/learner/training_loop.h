#pragma once

#include <stop_token>

#include "lib/base/status.h"
#include "lib/data/moments.h"
#include "lib/rpc/metrics.h"
#include "services/learner/batch_stream.h"
#include "services/learner/board.h"
#include "services/learner/run_job.h"

namespace empower {

// Takes the job from its checkpoint, if it has one, through its last update and evaluation to its
// report. A stop saves a checkpoint and returns CANCELLED. Weights that are not finite end the run
// with OUT_OF_RANGE, without being published or saved.
absl::Status RunTrainingLoop(const RunJob& job, const Moments& moments, BatchStream& batches,
                             Board& board, Metrics& metrics, const std::stop_token& stop);

}  // namespace empower
