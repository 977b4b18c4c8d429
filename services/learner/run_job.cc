#include "services/learner/run_job.h"

namespace empower {

// Stitching blurs the goals, so it is worth it only where no episode is long enough for the task.
// It would join episodes by the object alone, wherever the agent is.
RunJob RunJob::ForEpisodesOf(double steps) const {
  RunJob decided = *this;
  const bool too_short = 2 * steps < static_cast<double>(world->spec().task_steps);
  decided.learner.stitching =
      learner.stitching.value_or(too_short && !world->spec().handling.has_value() ? 0.9 : 0);
  return decided;
}

Schedule RunJob::schedule() const {
  RunSettings resolved = run;
  resolved.env_steps = env_steps();
  if (learner.method == "supe") {
    resolved.offline_updates = learner.supe.pretraining_updates;
    resolved.warmup_steps = learner.supe.prior_steps;
  }
  return Schedule(resolved);
}

PolicySpec RunJob::policy_spec() const {
  const WorldSpec& spec = world->spec();
  PolicySpec policy{.env = spec.name,
                    .task = run.task,
                    .observation_size = spec.observation_size,
                    .action_size = spec.action_size,
                    .position_columns = spec.position_columns,
                    .goal_columns = learner.goal == "position" ? spec.goal_columns
                                                               : AllColumns(spec.observation_size),
                    .position_octaves = learner.position_octaves,
                    .width = learner.width,
                    .depth = learner.depth,
                    .task_steps = spec.task_steps};
  if (learner.method == "supe") {
    policy.width = learner.supe.width;
    policy.skill_size = learner.supe.skill_size;
    policy.skill_steps = learner.supe.skill_steps;
  }
  return policy;
}

SettingValues RunJob::Identity(const std::string& data_id, const std::string& model_id) const {
  SettingValues values = ValuesOf(learner);
  values.merge(ValuesOf(run));
  std::erase_if(values, [&](const SettingValues::value_type& setting) {
    const std::string section = setting.first.substr(0, setting.first.find('.'));
    return section != "learner" && section != "run" && section != learner.method;
  });
  values.erase("run.env_steps");
  // A longer run would bring β back.
  if (learner.bonus_annealing > 0)
    values["the length of an annealed run"] = absl::StrCat(env_steps());
  values.erase("run.threads");
  values.erase("run.checkpoint_seconds");
  values["--env"] = world->spec().name;
  values.insert_range(world->spec().files);
  values["--seed"] = absl::StrCat(seed);
  if (!data_id.empty()) values["the dataset"] = data_id;
  if (!model_id.empty()) values["the model"] = model_id;
  return values;
}

}  // namespace empower
