#include "cli/demo.h"

#include <algorithm>
#include <iostream>

#include "cli/check.h"
#include "cli/collect.h"
#include "cli/inputs.h"
#include "services/learner/run_folder.h"

namespace empower {
namespace {

fs::path DataPath(const fs::path& folder, const std::string& env) {
  return folder / (env + "-navigate.npz");
}

// runs/demo, unless another environment's demo is there.
std::string DefaultFolder(const std::string& env) {
  const std::string shared = "runs/demo";
  const std::string own = shared + "-" + env;
  const bool taken = std::ranges::any_of(WorldNames(), [&](const std::string& other) {
    return other != env && fs::exists(DataPath(shared, other));
  });
  return taken || fs::exists(own) ? own : shared;
}

absl::Status RunStage(std::string_view heading, const Command& command,
                      const std::stop_token& stop) {
  std::cerr << heading << '\n';
  ASSIGN_OR_RETURN(const Result result, command.Run(stop));
  std::cerr << result.text << '\n';
  return absl::OkStatus();
}

}  // namespace

void DemoCommand::Declare(Flags& flags) {
  flags.Optional("--env", learning.run.env, EnvHelp());
  flags.Optional("--out", learning.run.out,
                 "The folder (default: runs/demo, or runs/demo-ENV if another demo is there)");
  flags.Number("--episodes", episodes, 1, 10'000'000, "Offline episodes to collect");
  learning.run.DeclareLearning(flags);
  learning.DeclareLocal(flags);
}

absl::StatusOr<Result> DemoCommand::Run(const std::stop_token& stop) const {
  RETURN_IF_ERROR(learning.run.Resolve().status());
  RunCommand learn = learning;
  RunFlags& run = learn.run;
  if (run.out.empty()) run.out = DefaultFolder(run.env);
  const RunFolder folder(run.out);
  learn.data = DataPath(run.out, run.env);
  learn.model = folder.model();
  learn.draw_map = false;

  CollectCommand collect;
  collect.env = run.env;
  collect.episodes = episodes;
  collect.seed = run.seed;
  collect.out = learn.data;
  collect.overwrite = learn.overwrite;
  RETURN_IF_ERROR(RunStage("1/5 Recording logs, with no rewards or labels", collect, stop));
  RETURN_IF_ERROR(RunStage("2/5 Estimating empowerment from them", learn.Training(), stop));
  RETURN_IF_ERROR(RunStage("3/5 Drawing the map", learn.Mapping(), stop));

  CheckCommand check;
  check.model = learn.model;
  check.seed = run.seed;
  check.device = run.device;
  check.out = folder.skills();
  check.summary_only = true;
  if (learn.overwrite || !fs::exists(check.out)) {
    RETURN_IF_ERROR(RunStage("4/5 Checking the estimate against the skills' paths", check, stop));
  }

  std::cerr << "5/5 Learning the task with the four services\n";
  return learn.Run(stop);
}

}  // namespace empower
