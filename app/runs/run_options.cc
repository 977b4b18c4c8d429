#include "app/runs/run_options.h"

#include <algorithm>

#include "app/method_names.h"
#include "app/runs/run_folder.h"
#include "core/estimator/training.h"

namespace empower {

absl::StatusOr<Settings> RunOptions::Resolve(bool afresh) const {
  SettingsSource all = settings;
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
  if (!meant.empty() && !learner.bonus.is_on() && !std::ranges::contains(meant, kNoBonus)) {
    return Invalid("'", method, "' has a bonus, but learner.bonus_weight is 0");
  }
  RETURN_IF_ERROR(learner.chosen().Validate(learner, resolved.actor.skill_share));
  return resolved;
}

absl::StatusOr<RunJob> RunOptions::Job(const Settings& resolved) const {
  ASSIGN_OR_RETURN(const World* world, FindWorld(env));
  return RunJob{.world = world,
                .learner = resolved.learner,
                .run = resolved.run,
                .seed = static_cast<uint64_t>(seed),
                .device = device};
}

}  // namespace empower
