#include <ATen/ATen.h>
#include <absl/log/absl_check.h>
#include <benchmark/benchmark.h>

#include "bench/fixtures.h"
#include "core/estimator/cells/cell_trainer.h"
#include "core/estimator/gaussian/trainer.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "lib/nn/kernels.h"
#include "services/learner/methods/agent.h"
#include "services/learner/run_job.h"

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

// What all cores can multiply, each working on its own matrices in its own cache.
void MatrixRate(benchmark::State& state) {
  constexpr int64_t kSize = 256;
  constexpr int kRepeats = 400;
  while (state.KeepRunning()) {
    ABSL_CHECK_OK(ParallelFor(AvailableCores(), AvailableCores(), [](int64_t) {
      const at::Tensor memory = at::ones({3, kSize, kSize});
      auto* a = memory.data_ptr<float>();
      for (int i = 0; i < kRepeats; ++i) {
        kernels::Multiply(a, kernels::Layout::kAsStored, a + (kSize * kSize),
                          kernels::Layout::kAsStored, a + (2 * kSize * kSize), kSize, kSize, kSize);
      }
      return absl::OkStatus();
    }));
  }
  state.SetItemsProcessed(state.iterations() * AvailableCores() * kRepeats * 2 * kSize * kSize *
                          kSize);
}
BENCHMARK(MatrixRate)->UseRealTime();

// A GPU is not waited for at each update, so `finish` is called within the last one's time.
void TimeUpdates(benchmark::State& state, const std::function<void(int64_t)>& update,
                 const std::function<void()>& finish) {
  constexpr int64_t kWarmUps = 5;
  for (int64_t number = 0; number < kWarmUps; ++number) update(number);
  finish();
  for (int64_t done = 1; state.KeepRunning(); ++done) {
    update(kWarmUps + done);
    if (done == state.max_iterations) finish();
  }
}

void EstimatorUpdate(benchmark::State& state, const std::string& preset) {
  ModelInfo info = BareModel(preset).info();
  std::unique_ptr<EstimateTrainer> trainer;
  if (info.settings.is_gaussian()) {
    trainer = std::make_unique<GaussianTrainer>(info, AntData(),
                                                TensorRng(0, ChooseDevice("auto").value()));
  } else {
    trainer = CellTrainer::Prepare(AntData(), TrainingLog(AntData(), info), info, {}).value();
  }
  TrainingThreads threads(0);
  TimeUpdates(
      state, [&](int64_t number) { trainer->Update(number, threads); },
      [&] { trainer->LastLosses(); });
}
BENCHMARK_CAPTURE(EstimatorUpdate, fast, "fast")->UseRealTime();
BENCHMARK_CAPTURE(EstimatorUpdate, gaussian, "gaussian")->UseRealTime();
BENCHMARK_CAPTURE(EstimatorUpdate, paper, "paper")->UseRealTime();

// The floating-point operations in the products that an update cannot do without.
int64_t ProductFlops(const Agent& agent, const LearnerSettings& settings) {
  int64_t per_row = 3 * settings.critic_heads * settings.batch_size * settings.embedding_size;
  for (const auto& [name, weight] : agent.Tensors()) {
    if (!name.ends_with(".weight") || name.starts_with("averaged")) continue;
    // Forward, the weights' gradient and, past the first layer, the inputs' gradient.
    const bool first = name.ends_with(".0.weight");
    int64_t passes = first ? 2 : 3;
    // The actor's loss goes through these once more, and back to its action.
    if (name.starts_with("phi0") || name.starts_with("bonus")) passes += first ? 1 : 2;
    if (name.starts_with("psi0")) ++passes;
    per_row += passes * weight.numel();
  }
  return 2 * per_row * settings.batch_size;
}

void LearnerUpdate(benchmark::State& state, const std::string& preset) {
  const RunJob job{.world = FindWorld("antmaze-medium").value(),
                   .learner = Preset(preset).learner,
                   .run = Preset(preset).run};
  const std::unique_ptr<Agent> agent =
      NewAgent(job.learner, job.policy_spec(), Moments::Of(AntData().observations),
               TensorRng(0, ChooseDevice("auto").value()));
  const int64_t rows = job.learner.batch_size;
  const at::Tensor observations = View(AntData().observations);
  const at::Tensor goals =
      Columns(observations.narrow(0, 50, rows), job.policy_spec().goal_columns);
  const AgentBatch batch{.observations = observations.narrow(0, 0, rows),
                         .actions = View(AntData().actions).narrow(0, 0, rows),
                         .critic_goals = goals,
                         .actor_goals = goals,
                         .bonus_targets = TensorRng(0).Uniform({rows})};
  TrainingThreads threads(0);
  TimeUpdates(
      state,
      [&](int64_t number) {
        agent->Update(batch, {.seed = static_cast<uint64_t>(number)}, threads);
      },
      [&] { agent->TakeMeans(); });
  state.SetItemsProcessed(state.iterations() * ProductFlops(*agent, job.learner));
}
BENCHMARK_CAPTURE(LearnerUpdate, fast, "fast")->UseRealTime();
BENCHMARK_CAPTURE(LearnerUpdate, paper, "paper")->UseRealTime();

}  // namespace
}  // namespace empower
