#include "app/runs/learning.h"

#include <absl/strings/str_format.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cmath>

#include "core/run/lockstep.h"
#include "lib/report/page.h"
#include "lib/report/pictures.h"

namespace empower {
namespace {

absl::Status CheckIsFrom(const WorldSpec& world, const DataInfo& data) {
  // A user's file may have another path on the estimator's machine.
  if (std::ranges::contains(WorldNames(), data.model_env) && data.model_env != world.name)
    return Invalid("replay's estimator was trained for ", data.model_env, ", not ", world.name);
  return world.CheckOnFloor("replay's dataset", data.sample_observations);
}

// The page of a finished run, with the pictures and settings that its folder has.
std::string RunReport(const RunFolder& folder, const RunJob& job, const RunSummary& summary,
                      const History& history, const Evaluation& last) {
  Page page(absl::StrCat("empower on ", job.world->spec().name));
  page.AddFacts(
      {{"Success", absl::StrFormat("%.2f over %d episodes with the mean action", summary.success,
                                   summary.episodes)},
       {"Task", job.run.task},
       {"Learner", job.learner.method},
       {"Environment steps", absl::StrCat(summary.env_steps)},
       {"Updates", absl::StrCat(summary.updates)},
       {"Time learning", absl::FormatDuration(absl::Seconds(std::round(summary.seconds)))},
       {"Seed", absl::StrCat(job.seed)}});
  if (const auto png = ReadFile(folder.map()); png.ok()) {
    page.AddPicture("Empowerment",
                    "How many distinct futures each place leaves within reach, estimated from the "
                    "offline data alone.",
                    *png);
  }
  page.AddPicture("Learning",
                  absl::StrFormat("Each point is %d episodes, and the last is %d. A point at 0 "
                                  "steps is the agent after learning from the offline data alone.",
                                  job.run.evaluation_episodes, summary.episodes),
                  DrawSuccessCurve(history.SuccessCurve()));
  page.AddPicture("The final agent", "The episodes of the last evaluation. A dot marks each end.",
                  DrawEpisodes(job.world->spec().plan, last));
  if (const auto png = ReadFile(folder.skills()); png.ok()) {
    page.AddPicture("The estimator's skills",
                    "Every skill rolled out from each cell, with Ê and the information measured "
                    "from these paths, in nats.",
                    *png);
  }
  if (const auto yaml = ReadFile(folder.settings()); yaml.ok()) page.AddListing("Settings", *yaml);
  return page.Html();
}

}  // namespace

absl::Status WriteResults(const RunFolder& folder, const RunJob& job, const LearnerResult& result) {
  const auto& [history, last] = result;
  const RunSummary summary{.success = last.SuccessRate(),
                           .episodes = std::ssize(last.episodes),
                           .env_steps = history.env_steps,
                           .updates = history.updates,
                           .seconds = std::round(history.seconds * 10) / 10};
  RETURN_IF_ERROR(WriteFile(folder.report(), RunReport(folder, job, summary, history, last)));
  RETURN_IF_ERROR(WriteFile(folder.summary(), summary.ToJson(2) + "\n"));
  fs::remove_all(folder.replaced());
  return absl::OkStatus();
}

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
    RETURN_IF_ERROR(WriteResults(folder, job, result));
  }
  ASSIGN_OR_RETURN(const RunSummary summary, folder.Summary());
  links.outputs.progress.Set({.updates = summary.updates,
                              .total_updates = summary.updates,
                              .env_steps = summary.env_steps,
                              .success = summary.success});
  return absl::OkStatus();
}

}  // namespace empower
