// What can run on a GPU, on random data of the ant's sizes. It needs only the core.

#include <ATen/ATen.h>
#include <absl/log/absl_check.h>

#include "bench/time_updates.h"
#include "core/estimator/gaussian/trainer.h"
#include "core/methods/agent.h"
#include "lib/base/threads.h"
#include "lib/nn/kernels.h"

namespace empower {

// configs/paper.yaml, embedded by the build.
std::string_view PaperYaml();

namespace {

constexpr int64_t kObservationSize = 29;
constexpr int64_t kActionSize = 8;

template <typename Settings>
Settings GaussianPreset(const std::string& name) {
  SettingValues values = ParseSettings(std::string(name == "paper" ? PaperYaml() : "")).value();
  values.merge(GaussianDefaults());
  return SettingsFrom<Settings>(values).value();
}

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

void EstimatorUpdate(benchmark::State& state, const std::string& preset) {
  constexpr int64_t kRows = 12'000;
  TensorRng rng(0);
  const Dataset data{
      .observations = {.columns = kObservationSize,
                       .values = ToVector(rng.Normal({kRows, kObservationSize}))},
      .actions = {.columns = kActionSize, .values = ToVector(rng.Uniform({kRows, kActionSize}))},
      .episode_ends = {kRows}};
  ModelInfo info{.settings = GaussianPreset<EstimatorSettings>(preset),
                 .observation_size = kObservationSize,
                 .action_size = kActionSize,
                 .position_columns = {0, 1}};
  info.settings.behaviour_updates = 1;
  GaussianTrainer trainer(info, data, TensorRng(0, ChooseDevice("auto").value()));
  TrainingThreads threads(0);
  TimeUpdates(
      state, [&](int64_t number) { trainer.Update(number, threads); },
      [&] { trainer.LastLosses(); });
}
BENCHMARK_CAPTURE(EstimatorUpdate, gaussian, "gaussian")->UseRealTime();
BENCHMARK_CAPTURE(EstimatorUpdate, paper, "paper")->UseRealTime();

// The floating-point operations in the products that an update cannot do without.
int64_t ProductFlops(const Agent& agent, const LearnerSettings& settings) {
  const Crl& crl = settings.of<Crl>();
  int64_t per_row = 3 * crl.critic_heads * settings.batch_size * crl.embedding_size;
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
  const auto settings = GaussianPreset<LearnerSettings>(preset);
  const PolicySpec policy{
      .observation_size = kObservationSize,
      .action_size = kActionSize,
      .position_columns = {0, 1},
      .goal_columns = AllColumns(settings.goal == "position" ? 2 : kObservationSize),
      .position_octaves = settings.position_octaves,
      .width = settings.width,
      .depth = settings.depth};
  TensorRng rng(0);
  const int64_t rows = settings.batch_size;
  const AgentBatch batch{
      .fields = {{"observations", rng.Normal({rows, kObservationSize})},
                 {"actions", rng.Uniform({rows, kActionSize})},
                 {"goals", rng.Normal({rows, 2 * std::ssize(policy.goal_columns)})},
                 {"bonus_targets", rng.Uniform({rows, 1})}}};
  const Moments moments = Moments::Of(
      {.columns = kObservationSize, .values = ToVector(batch.fields.at("observations"))});
  const std::unique_ptr<Agent> agent =
      settings.chosen().NewAgent(settings, {.policy = policy, .observations = moments},
                                 TensorRng(0, ChooseDevice("auto").value()));
  TrainingThreads threads(0);
  TimeUpdates(
      state,
      [&](int64_t number) {
        agent->Update(batch, {.seed = static_cast<uint64_t>(number)}, threads);
      },
      [&] { agent->TakeMeans(); });
  state.SetItemsProcessed(state.iterations() * ProductFlops(*agent, settings));
}
BENCHMARK_CAPTURE(LearnerUpdate, fast, "fast")->UseRealTime();
BENCHMARK_CAPTURE(LearnerUpdate, paper, "paper")->UseRealTime();

}  // namespace
}  // namespace empower
