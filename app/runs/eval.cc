#include "app/runs/eval.h"

#include <absl/strings/str_format.h>

#include <cmath>
#include <ranges>

#include "app/inputs.h"
#include "app/runs/run_folder.h"
#include "core/run/placed_policy.h"
#include "lib/base/json.h"
#include "lib/base/progress.h"
#include "lib/base/statistics.h"
#include "lib/base/threads.h"
#include "lib/report/pictures.h"

namespace empower {

absl::StatusOr<Result> EvalRequest::Run(const std::stop_token& stop) const {
  if (!out.empty()) RETURN_IF_ERROR(CheckPicturePath(out));
  const fs::path path = RunFolder(run).policy();
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  ASSIGN_OR_RETURN(const PlacedPolicy placed, Within(path.string(), PlacedPolicy::Decode(bytes)));
  RETURN_IF_ERROR(RunFolder(run).CheckWorld(placed.world->spec()));

  Progress progress("evaluate", episodes);
  const EvaluationPlan plan{.task = task,
                            .episodes = episodes,
                            .seed = static_cast<uint64_t>(seed),
                            .threads = AvailableCores(),
                            .on_episode = [&] { progress.Tick(); }};
  ASSIGN_OR_RETURN(const Evaluation evaluation, placed.Evaluate(plan, stop));
  if (!out.empty()) {
    RETURN_IF_ERROR(WriteFile(out, DrawEpisodes(placed.world->spec().plan, evaluation)));
  }

  const std::vector<double> lengths(
      std::from_range, evaluation.episodes | std::views::transform(&EvaluatedEpisode::steps));
  const double success = evaluation.SuccessRate();
  const double error = std::sqrt(success * (1 - success) / static_cast<double>(episodes));
  return Result{
      .json = Json{{"success", success},
                   {"standard_error", error},
                   {"episodes", episodes},
                   {"mean_steps", Mean(lengths)},
                   {"dropped_episodes", evaluation.dropped}}
                  .dump(),
      .text = absl::StrFormat("success %.2f ± %.2f over %d episodes of %.0f steps on "
                              "average, %d unstable episodes dropped\n",
                              success, error, episodes, Mean(lengths), evaluation.dropped)};
}

}  // namespace empower
