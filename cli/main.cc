#include <absl/log/initialize.h>

#include <memory>

#include "cli/check.h"
#include "cli/collect.h"
#include "cli/compare.h"
#include "cli/demo.h"
#include "cli/eval.h"
#include "cli/expert.h"
#include "cli/inspect.h"
#include "cli/map.h"
#include "cli/process.h"
#include "cli/run.h"
#include "cli/score.h"
#include "cli/secrets.h"
#include "cli/serve.h"
#include "cli/train.h"
#include "lib/base/threads.h"
#include "lib/nn/runtime.h"

namespace empower {
namespace {

template <typename C>
CommandEntry Entry(const char* name, const char* help) {
  return {.name = name, .help = help, .command = std::make_shared<C>()};
}

std::vector<CommandEntry> Commands() {
  return {
      Entry<DemoCommand>("demo", "Collect, estimate, learn and report in one go"),
      Entry<CollectCommand>("collect", "Record a reward-free dataset"),
      Entry<InspectCommand>("inspect", "Say how a dataset is understood"),
      Entry<TrainCommand>("train", "Train the empowerment estimator on a dataset"),
      Entry<ScoreCommand>("score", "Print Ê for each state, as CSV"),
      Entry<MapCommand>("map", "Draw Ê over a dataset's states"),
      Entry<CheckCommand>("check", "Roll the skills out, and compare what they do with Ê"),
      Entry<RunCommand>("run", "Learn a task online, with all four services on this machine"),
      Entry<CompareCommand>("compare", "Run several methods with several seeds, and compare them"),
      Entry<EvalCommand>("eval", "Measure the success of a run's agent"),
      {.name = "serve", .help = "Run one service"},
      Entry<ServeEstimatorCommand>("serve estimator", "Answer queries for Ê"),
      Entry<ServeReplayCommand>("serve replay", "Hold episodes and serve batches"),
      Entry<ServeLearnerCommand>("serve learner", "Train the agent"),
      Entry<ServeActorCommand>("serve actor", "Explore and evaluate"),
      Entry<SecretsCommand>("secrets",
                            "Make the tokens and certificate for serving beyond loopback"),
      Entry<ExpertCommand>("expert", "Train the policy that `collect` steers"),
      Entry<SettingsCommand>("settings", "Print every setting, as a file for --config"),
  };
}

}  // namespace
}  // namespace empower

int main(int argc, char** argv) {
  const std::stop_token stop = empower::StopOnSignals();
  empower::OwnProgram();
  absl::InitializeLog();
  empower::ConfigureTorch();
  return empower::RunCommandLine(empower::Commands(), argc, argv, stop);
}
