#include "core/methods/supe/supe.h"

#include "core/methods/supe/supe_agent.h"

namespace empower {

void Supe::Bind(SettingsTable& table) {
  table.Add("supe.skill_size", skill_size, {1, 256}, "values in a skill");
  table.Add("supe.skill_steps", skill_steps, {1, 64}, "steps for which a skill is held");
  table.Add("supe.pretraining_updates", pretraining_updates, {1, 1e10},
            "updates of the skills, in place of run.offline_updates");
  table.Add("supe.pretraining_rows", pretraining_rows, {1, 8192},
            "windows in each, up to learner.batch_size");
  table.Add("supe.encoder_width", encoder_width, {2, 2048}, "units of the GRU in each direction");
  table.Add("supe.prior_steps", prior_steps, {0, 1e10},
            "steps with skills from the prior, in place of run.warmup_steps");
  table.Add("supe.width", width, {2, 2048},
            "units in each hidden layer, in place of learner.width");
  table.Add("supe.critics", critics, {1, 32}, "critics; a random one gives each target");
  table.Add("supe.discount", discount, {0.01, 0.9999}, "γ for each skill");
  table.Add("supe.polyak", polyak, {1e-6, 1}, "rate of the critics' targets");
  table.Add("supe.novelty_weight", novelty_weight, {0, 1000}, "factor on RND's error in rewards");
  table.Add("supe.novelty_width", novelty_width, {2, 2048}, "units in each layer of its networks");
}

absl::Status Supe::Validate(const LearnerSettings& learner, double skill_share) const {
  if (skill_share > 0)
    return Invalid("supe learns only from its own skills, so actor.skill_share must be 0");
  return learner.CheckBatchesAreMixed();
}

void Supe::OverrideWarmUp(WarmUp& warm_up) const {
  warm_up = {.offline_updates = pretraining_updates, .env_steps = prior_steps};
}

void Supe::OverridePolicy(PolicySpec& policy) const {
  policy.width = width;
  policy.skill_size = skill_size;
  policy.skill_steps = skill_steps;
}

void Supe::RequestFields(const LearnerSettings& /*learner*/, const PolicySpec& policy,
                         BatchPlan& plan) const {
  plan.span = skill_steps;
  plan.intent_size = policy.intent_size();
}

std::unique_ptr<Agent> Supe::NewAgent(const LearnerSettings& learner,
                                      const LearningProblem& problem, TensorRng rng) const {
  return std::make_unique<SupeAgent>(learner, problem, rng);
}

}  // namespace empower
