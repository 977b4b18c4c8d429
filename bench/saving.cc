#include <absl/log/absl_check.h>
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cmath>

#include "app/runs/learning.h"
#include "bench/fixtures.h"
#include "core/methods/agent.h"
#include "lib/base/random.h"

namespace empower {
namespace {

RunJob Job() { return {.world = FindWorld("antmaze-medium").value()}; }

fs::path Folder() { return fs::temp_directory_path() / absl::StrCat("empower-bench-", getpid()); }

// The argument multiplies the number of weights.
void SavingCheckpoint(benchmark::State& state) {
  RunJob job = Job();
  job.learner.width =
      std::lround(static_cast<double>(job.learner.width) * std::sqrt(state.range(0)));
  const std::unique_ptr<Agent> agent = job.learner.chosen().NewAgent(
      job.learner, job.ProblemOn({.observations = Moments::Of(AntData().observations)}),
      TensorRng(0));
  while (state.KeepRunning()) {
    TensorFile file;
    SaveTensors(agent->Tensors(), file);
    ABSL_CHECK(file.IsFinite());
    ABSL_CHECK_OK(RunFolder(Folder()).checkpoint().Save(file));
  }
  fs::remove_all(Folder());
}
BENCHMARK(SavingCheckpoint)->Arg(1)->Arg(10)->UseRealTime();

// The argument multiplies the 100 episodes that are drawn.
void SavingReport(benchmark::State& state) {
  const RunJob job = Job();
  const Matrix& states = AntData().observations;
  Rng rng(0);
  Evaluation last{.episodes = std::vector<EvaluatedEpisode>(100 * state.range(0))};
  for (EvaluatedEpisode& episode : last.episodes) {
    const int64_t first = (1001 * rng.Below(12)) + rng.Below(600);
    for (int64_t row = first; row < first + 400; row += 4)
      episode.path.push_back(job.world->spec().PositionOf(states.Row(row)));
  }
  History history;
  history.Record({{"success", 0}});
  const LearnerResult result{.history = history, .final_evaluation = last};
  while (state.KeepRunning()) ABSL_CHECK_OK(WriteResults(RunFolder(Folder()), job, result));
  fs::remove_all(Folder());
}
BENCHMARK(SavingReport)->Arg(1)->Arg(10)->UseRealTime();

}  // namespace
}  // namespace empower
