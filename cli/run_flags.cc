#include "cli/run_flags.h"

#include "cli/inputs.h"

namespace empower {

void RunFlags::DeclareLearning(Flags& flags) {
  flags.Optional("--task", task, "paper (the default), ogbench, or ogbench-1 to ogbench-5");
  flags.Number("--steps", steps, 1, 10'000'000'000, "Environment steps (default: run.env_steps)");
  flags.Seed(seed);
  flags.Device(device);
  settings.Declare(flags);
}

void RunFlags::Declare(Flags& flags) {
  flags.Required("--env", env, EnvHelp());
  flags.Required("--out", out, "The run's folder");
  DeclareLearning(flags);
}

absl::StatusOr<Settings> RunFlags::Resolve() const {
  SettingsFlags all = settings;
  if (!task.empty()) all.assignments.push_back("run.task=" + task);
  if (steps > 0) all.assignments.push_back(absl::StrCat("run.env_steps=", steps));
  return all.Resolve();
}

absl::StatusOr<RunJob> RunFlags::Job(const Settings& resolved) const {
  ASSIGN_OR_RETURN(const World* world, FindWorld(env));
  return RunJob{.world = world,
                .learner = resolved.learner,
                .run = resolved.run,
                .seed = static_cast<uint64_t>(seed),
                .device = device,
                .out = out};
}

}  // namespace empower
