#include "app/runs/demo.h"

#include <algorithm>
#include <iostream>

#include "app/collect.h"
#include "app/estimates/check.h"
#include "app/runs/run_folder.h"

namespace empower {
namespace {

std::string StemOf(const World& world) { return fs::path(world.spec().name).stem(); }

fs::path DataPath(const fs::path& folder, const World& world) {
  return folder / absl::StrCat(StemOf(world), "-", world.spec().kinds.front(), ".npz");
}

// runs/demo, unless the world is the user's own or another one's demo is there.
std::string DefaultFolder(const World& world) {
  const std::string shared = "runs/demo";
  const std::string own = shared + "-" + StemOf(world);
  const std::vector<std::string> built_in = WorldNames();
  const bool taken = std::ranges::any_of(built_in, [&](const std::string& other) {
    return other != world.spec().name && fs::exists(DataPath(shared, **FindWorld(other)));
  });
  return taken || fs::exists(own) || !std::ranges::contains(built_in, world.spec().name) ? own
                                                                                         : shared;
}

}  // namespace

absl::StatusOr<Result> DemoRequest::Run(const std::stop_token& stop) const {
  RunRequest learn = learning;
  RunOptions& run = learn.run;
  ASSIGN_OR_RETURN(const World* world, FindWorld(run.env));
  RETURN_IF_ERROR(world->spec().CheckSimulated());
  if (run.out.empty()) run.out = DefaultFolder(*world);
  learn.data = {DataPath(run.out, *world)};
  ASSIGN_OR_RETURN(const Settings settings, run.Resolve(learn.overwrite));

  learn.make_data = [&]() -> absl::Status {
    std::cerr << "1/4 Recording logs, with no rewards or labels\n";
    CollectRequest collect;
    collect.env = run.env;
    collect.episodes = episodes;
    collect.seed = run.seed;
    collect.out = learn.data[0];
    collect.overwrite = learn.overwrite;
    RETURN_IF_ERROR(ShowStage(collect.Run(stop)));
    std::cerr << (settings.UsesEstimator()
                      ? "\n2/4 Estimating empowerment from them\n"
                      : "\n4/4 Learning the task, with a method that needs no estimate\n");
    return absl::OkStatus();
  };
  learn.after_map = [&]() -> absl::Status {
    std::cerr << "\n3/4 Checking the estimate against the skills' paths\n";
    CheckRequest check;
    check.model = learn.model_path();
    check.seed = run.seed;
    check.device = run.device;
    check.out = RunFolder(run.out).skills();
    check.repeats = 1;
    check.summary_only = true;
    RETURN_IF_ERROR(ShowStage(check.Run(stop)));
    std::cerr << "\n4/4 Learning the task\n";
    return absl::OkStatus();
  };
  return learn.Run(stop);
}

}  // namespace empower
