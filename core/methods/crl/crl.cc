#include "core/methods/crl/crl.h"

#include "core/methods/crl/contrastive_agent.h"

namespace empower {

void Crl::Bind(SettingsTable& table) {
  table.Add("learner.embedding_size", embedding_size, {1, 2048}, "d, the size of φ and ψ");
  table.Add("learner.critic_heads", critic_heads, {1, 8}, "critics trained; the actor uses one");
  table.Add("learner.critic_loss", critic_loss, {"softmax", "binary"}, "softmax or binary");
  table.Add("learner.discount", discount, {0.01, 1}, "γ of the critic's goals");
  table.Add("learner.stitching", stitching, {0, 0.95},
            "chance of each move of a goal along another episode; auto is 0.9 for short episodes, "
            "unless there is an object, else 0");
  table.Add("learner.actor_discount", actor_discount, {0.01, 1},
            "γ of the actor's goals; 1 is uniform");
  table.Add("learner.temperature", temperature, {1e-6, 100}, "first weight of the entropy");
  table.Add("learner.anchor_weight", anchor_weight, {0, 1000},
            "pull towards each row's recorded action");
}

// Stitching blurs the goals, so it is worth it only where no episode is long enough for the task.
// Where the goal is an object's place, it would join episodes whose agents are far apart.
double Crl::StitchingFor(const LearningProblem& problem) const {
  const bool too_short =
      2 * problem.offline_episode_steps < static_cast<double>(problem.policy.task_steps);
  return stitching.value_or(too_short && !problem.moves_object ? 0.9 : 0);
}

void Crl::RequestFields(const LearnerSettings& /*learner*/, const PolicySpec& policy,
                        BatchPlan& plan) const {
  plan.goal_columns = policy.goal_columns;
  plan.goal_discounts = {discount, actor_discount};
}

std::unique_ptr<Agent> Crl::NewAgent(const LearnerSettings& learner, const LearningProblem& problem,
                                     TensorRng rng) const {
  return std::make_unique<ContrastiveAgent>(learner, problem, rng);
}

}  // namespace empower
