#include "cli/run_flags.h"

#include "cli/inputs.h"
#include "cli/methods.h"
#include "core/estimator/training.h"
#include "services/learner/run_folder.h"

namespace empower {

void RunFlags::DeclareShared(Flags& flags) {
  flags.Optional("--task", task, "paper (the default), ogbench, or ogbench-1 to ogbench-5");
  flags.Number("--steps", steps, 1, 10'000'000'000, "Environment steps (default: run.env_steps)");
  flags.Seed(seed);
  flags.Device(device);
  settings.Declare(flags);
}

void RunFlags::DeclareLearning(Flags& flags) {
  flags.Optional("--method", method, absl::StrCat(kMethodHelp, " (default: crl+empowerment)"));
  DeclareShared(flags);
}

void RunFlags::Declare(Flags& flags) {
  flags.Required("--env", env, EnvHelp());
  flags.Required("--out", out, "The run's folder");
  DeclareLearning(flags);
}

absl::StatusOr<Settings> RunFlags::Resolve(bool afresh) const {
  SettingsFlags all = settings;
  std::vector<std::string> meant;
  if (!method.empty()) {
    ASSIGN_OR_RETURN(meant, MethodAssignments(method));
  }
  all.assignments.append_range(meant);
  if (!task.empty()) all.assignments.push_back("run.task=" + task);
  if (steps > 0) all.assignments.push_back(absl::StrCat("run.env_steps=", steps));
  SettingValues defaults;
  if (!afresh) {
    defaults = RunFolder(out).FormerDefaults();
    defaults.merge(ContinuationOf(RunFolder(out).model()).defaults);
  }
  ASSIGN_OR_RETURN(Settings resolved, all.Resolve(env, defaults));
  const LearnerSettings& learner = resolved.learner;
  if (!meant.empty() && learner.bonus_weight == 0 && meant.back() != "learner.bonus_weight=0") {
    return Invalid("'", method, "' has a bonus, but learner.bonus_weight is 0");
  }
  if (learner.method != "crl" &&
      (learner.online_rows() == 0 || learner.online_rows() == learner.batch_size)) {
    return Invalid(learner.method,
                   " needs online and offline rows, but learner.online_fraction is ",
                   learner.online_fraction);
  }
  if (learner.method == "supe" && resolved.actor.skill_share > 0) {
    return Invalid("supe learns only from its own skills, so actor.skill_share must be 0");
  }
  return resolved;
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
