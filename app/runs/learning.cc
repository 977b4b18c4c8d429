#include "app/runs/learning.h"

#include <algorithm>

#include "core/run/lockstep.h"

namespace empower {
namespace {

absl::Status CheckIsFrom(const WorldSpec& world, const DataInfo& data) {
  // A user's file may have another path on the estimator's machine.
  if (std::ranges::contains(WorldNames(), data.model_env) && data.model_env != world.name)
    return Invalid("replay's estimator was trained for ", data.model_env, ", not ", world.name);
  return world.CheckOnFloor("replay's dataset", data.sample_observations);
}

}  // namespace

absl::Status LearnInFolder(const RunFolder& folder, const RunJob& job,
                           const std::string& settings_yaml, const LearnerLinks& links) {
  const DataInfo& data = links.data;
  const WorldSpec& world = job.world->spec();
  RETURN_IF_ERROR(
      world.CheckSizes("replay's dataset", data.sample_observations.columns, data.action_size));
  if (job.learner.bonus.is_on() && data.model_id.empty())
    return Invalid("the method has a bonus, but replay was started with --no-scores");
  if (!folder.checkpoint().Exists()) RETURN_IF_ERROR(CheckIsFrom(world, data));
  RETURN_IF_ERROR(folder.Claim(job.Identity(data.data_id, data.model_id)));
  DropUncommitted(folder.checkpoint(), data.env_steps);
  ASSIGN_OR_RETURN(const bool finished, folder.IsFinished(job));
  links.on_ready();
  if (!finished) {
    folder.RemoveLeftovers();
    RETURN_IF_ERROR(WriteFile(folder.settings(), settings_yaml));
    const LearnerFiles files{.checkpoint = folder.checkpoint(),
                             .policy = folder.policy(),
                             .metrics = folder.metrics(),
                             .summary = folder.summary()};
    ASSIGN_OR_RETURN(const LearnerResult result, RunLearner(job, files, links));
    RETURN_IF_ERROR(folder.Finish(job, result.history, result.final_evaluation));
  }
  ASSIGN_OR_RETURN(const RunSummary summary, folder.Summary());
  links.outputs.progress.Set({.updates = summary.updates,
                              .total_updates = summary.updates,
                              .env_steps = summary.env_steps,
                              .success = summary.success});
  return absl::OkStatus();
}

}  // namespace empower
