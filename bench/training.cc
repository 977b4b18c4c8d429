#include <benchmark/benchmark.h>

#include "bench/fixtures.h"
#include "lib/base/random.h"
#include "services/estimator/trainer.h"
#include "services/learner/agent.h"
#include "services/learner/run_job.h"

namespace empower {
namespace {

// Random actions and resets included, on one core, as bench/ogbench_steps.py times OGBench.
void EnvironmentStep(benchmark::State& state, const std::string& env) {
  const World& world = *FindWorld(env).value();
  const std::unique_ptr<GoalTask> task = world.NewTask("ogbench").value();
  Rng rng(0);
  std::vector<float> action(world.spec().action_size);
  task->Reset(0);
  for (uint64_t episode = 1; state.KeepRunning();) {
    for (float& value : action) value = static_cast<float>(rng.Uniform(-1, 1));
    if (task->Step(action).ended()) task->Reset(episode++);
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK_CAPTURE(EnvironmentStep, ant, "antmaze-medium")->MinTime(2);
BENCHMARK_CAPTURE(EnvironmentStep, point, "pointmaze-medium");

void EstimatorUpdate(benchmark::State& state, const std::string& preset) {
  const ModelInfo info = BareModel(preset).info();
  EstimatorTrainer trainer(info, AntData(), TensorRng(0));
  TrainingThreads threads(Preset(preset).estimator.threads);
  for (int64_t update = 0; state.KeepRunning();) trainer.Update(update++, threads);
}
BENCHMARK_CAPTURE(EstimatorUpdate, fast, "fast")->UseRealTime();
BENCHMARK_CAPTURE(EstimatorUpdate, paper, "paper")->UseRealTime();

void LearnerUpdate(benchmark::State& state, const std::string& preset) {
  const RunJob job{.world = FindWorld("antmaze-medium").value(),
                   .learner = Preset(preset).learner,
                   .run = Preset(preset).run};
  Agent agent(job.learner, job.policy_spec(), Moments::Of(AntData().observations), TensorRng(0));
  const int64_t rows = job.learner.batch_size;
  const at::Tensor observations = View(AntData().observations);
  const at::Tensor goals =
      Columns(observations.narrow(0, 50, rows), job.policy_spec().goal_columns);
  const AgentBatch batch{.observations = observations.narrow(0, 0, rows),
                         .actions = View(AntData().actions).narrow(0, 0, rows),
                         .critic_goals = goals,
                         .actor_goals = goals,
                         .bonus_targets = TensorRng(0).Uniform({rows})};
  TrainingThreads threads(job.run.threads);
  for (uint64_t update = 0; state.KeepRunning();) agent.Update(batch, update++, threads);
}
BENCHMARK_CAPTURE(LearnerUpdate, fast, "fast")->UseRealTime();
BENCHMARK_CAPTURE(LearnerUpdate, paper, "paper")->UseRealTime();

}  // namespace
}  // namespace empower
