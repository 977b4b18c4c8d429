#include "core/run/run_job.h"

#include "lib/base/random.h"

namespace empower {

Schedule RunJob::schedule() const {
  WarmUp warm_up{.offline_updates = run.offline_updates, .env_steps = run.warmup_steps};
  learner.chosen().OverrideWarmUp(warm_up);
  RunSettings resolved = run;
  resolved.env_steps = env_steps();
  resolved.offline_updates = warm_up.offline_updates;
  resolved.warmup_steps = warm_up.env_steps;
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
  learner.chosen().OverridePolicy(policy);
  return policy;
}

LearningProblem RunJob::ProblemOn(const DataInfo& data) const {
  return {.policy = policy_spec(),
          .observations = data.observations,
          .offline_episode_steps = data.mean_episode_steps,
          .moves_object = world->spec().handling.has_value()};
}

BatchPlan RunJob::BatchPlanFor(int64_t update) const {
  BatchPlan plan = learner.PlanBatches(policy_spec());
  plan.seed = DeriveSeed(seed, update, kBatchStream);
  plan.min_env_steps = schedule().StepsNeeded(update);
  plan.max_env_steps = schedule().StepsAllowed(update);
  return plan;
}

SettingValues RunJob::Identity(const std::string& data_id, const std::string& model_id) const {
  SettingValues values = learner.Identity();
  values.merge(LearningValuesOf(run));
  // A longer run would bring an annealed β back.
  if (learner.bonus.annealing > 0)
    values["the length of an annealed run"] = absl::StrCat(env_steps());
  values["--env"] = world->spec().name;
  values.insert_range(world->spec().files);
  values["--seed"] = absl::StrCat(seed);
  if (!data_id.empty()) values["the dataset"] = data_id;
  if (!model_id.empty()) values["the model"] = model_id;
  return values;
}

}  // namespace empower
