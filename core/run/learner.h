#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "core/run/history.h"
#include "core/run/learner_outputs.h"
#include "core/run/run_job.h"
#include "lib/base/status.h"
#include "lib/data/checkpoint.h"

namespace empower {

// The learner's side of replay.
class BatchSource {
 public:
  virtual ~BatchSource() = default;

  // Called first, with the learner's checkpoint, which is empty for a new run, and its history.
  virtual absl::Status Start(const TensorFile& checkpoint, const History& history) = 0;
  // The batch of RunJob::BatchPlanFor, for each update in turn.
  virtual absl::StatusOr<Batch> Next(int64_t update) = 0;
  // Saves the learner's `file`, with whatever the source needs in order to resume.
  virtual absl::Status Save(TensorFile& file, const Checkpoint& checkpoint) {
    return checkpoint.Save(file);
  }
};

// DATA_LOSS if replay's store has fewer steps than it is known to have had.
absl::Status CheckNoStepsLost(int64_t stored_steps, int64_t known_steps);

// How a learner is joined to the rest of its run: by gRPC, or in lockstep.
struct LearnerLinks {
  const DataInfo& data;
  BatchSource& batches;
  LearnerOutputs& outputs;
  std::stop_token stop;
  int64_t max_policy_bytes = INT64_MAX;
  // To be called once the data and the run are known to belong together.
  std::function<void()> on_ready = [] {};
};

// Runs a learner to its end.
using Learn = std::function<absl::Status(const LearnerLinks&)>;

inline constexpr FileFormat kCheckpointFormat{.name = "empower-learner", .version = 1};

struct LearnerFiles {
  Checkpoint checkpoint;
  fs::path policy;
  fs::path metrics;
  fs::path summary;  // That of a shorter run, which is removed as it is extended.
};

struct LearnerResult {
  History history;
  Evaluation final_evaluation;
};

// Takes the job from its checkpoint, if it has one, through its last update and evaluation. A stop
// saves a checkpoint and returns CANCELLED. Weights that are not finite end the run with
// OUT_OF_RANGE, without being published or saved.
absl::StatusOr<LearnerResult> RunLearner(const RunJob& job, const LearnerFiles& files,
                                         const LearnerLinks& links);

}  // namespace empower
