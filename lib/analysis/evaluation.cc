#include "lib/analysis/evaluation.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>

#include "lib/base/random.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

constexpr int64_t kStepsPerPathPoint = 4;

Matrix OneRow(std::span<const float> values) {
  return {.columns = std::ssize(values), .values = {values.begin(), values.end()}};
}

std::optional<EvaluatedEpisode> Play(GoalTask& task, const WorldSpec& spec, const GoalAgent& agent,
                                     uint64_t seed) {
  task.Reset(seed);
  PolicyInput input{.goals = OneRow(task.goal()), .seeds = {seed}};
  EvaluatedEpisode episode{.goal = spec.PositionOf(task.goal())};
  StepResult result;
  for (; !result.ended(); ++episode.steps) {
    if (episode.steps % kStepsPerPathPoint == 0) {
      episode.path.push_back(spec.PositionOf(task.observation()));
    }
    input.observations = OneRow(task.observation());
    input.steps = {episode.steps};
    result = task.Step(agent(input).values);
  }
  if (result.unstable) return std::nullopt;
  episode.path.push_back(spec.PositionOf(task.observation()));
  episode.success = result.success;
  return episode;
}

}  // namespace

double Evaluation::SuccessRate() const {
  return static_cast<double>(std::ranges::count(episodes, true, &EvaluatedEpisode::success)) /
         static_cast<double>(episodes.size());
}

absl::StatusOr<Evaluation> Evaluate(const World& world, const GoalAgent& agent,
                                    const EvaluationPlan& plan, const std::stop_token& stop) {
  std::vector<EvaluatedEpisode> episodes(plan.episodes);
  std::atomic<int64_t> dropped = 0;
  RETURN_IF_ERROR(ParallelFor(plan.episodes, plan.threads, [&](int64_t i) -> absl::Status {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(const std::unique_ptr<GoalTask> task, world.NewTask(plan.task));
    ASSIGN_OR_RETURN(episodes[i], FirstStableEpisode(dropped, [&](int attempt) {
                       return Play(*task, world.spec(), agent, DeriveSeed(plan.seed, i, attempt));
                     }));
    plan.on_episode();
    return absl::OkStatus();
  }));
  return Evaluation{.episodes = std::move(episodes), .dropped = dropped};
}

}  // namespace empower
