#include "bench/fixtures.h"
#include "bench/time_updates.h"
#include "core/estimator/cells/cell_trainer.h"
#include "lib/base/random.h"

namespace empower {
namespace {

// Random actions and resets included, on one core, as bench/baselines/simulators.py times OGBench.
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
BENCHMARK_CAPTURE(EnvironmentStep, ant, "antmaze-medium");
BENCHMARK_CAPTURE(EnvironmentStep, point, "pointmaze-medium");
BENCHMARK_CAPTURE(EnvironmentStep, soccer, "antsoccer-arena");
BENCHMARK_CAPTURE(EnvironmentStep, cube, "cube-single");

void CellEstimatorUpdate(benchmark::State& state) {
  ModelInfo info = BareModel("fast").info();
  const auto trainer =
      PrepareCellTrainer(AntData(), TrainingLog(AntData(), info), info, {}).value();
  TrainingThreads threads(0);
  TimeUpdates(state, [&](int64_t number) { trainer->Update(number, threads); }, [] {});
}
BENCHMARK(CellEstimatorUpdate)->Name("EstimatorUpdate/fast")->UseRealTime();

}  // namespace
}  // namespace empower
