#include "core/methods/rnd/rnd.h"

#include "core/methods/rnd/rnd_agent.h"

namespace empower {

void Rnd::Bind(SettingsTable& table) {
  table.Add("rnd.weight", weight, {0, 1000}, "weight of the novelty critic in the actor's loss");
  table.Add("rnd.width", width, {2, 2048}, "units in each hidden layer of RND's networks");
  table.Add("rnd.depth", depth, {1, 8}, "hidden layers of its fixed and trained networks");
  table.Add("rnd.outputs", outputs, {1, 2048}, "their outputs");
  table.Add("rnd.learning_rate", learning_rate, {0, 1}, "Adam's step size for the trained one");
  table.Add("rnd.memory", memory, {1, 1e7}, "updates over which the reward's scale is measured");
  table.Add("rnd.polyak", polyak, {1e-6, 1}, "rate of the novelty critic's target");
}

absl::Status Rnd::Validate(const LearnerSettings& learner, double /*skill_share*/) const {
  return learner.CheckBatchesAreMixed();
}

void Rnd::RequestFields(const LearnerSettings& learner, const PolicySpec& policy,
                        BatchPlan& plan) const {
  learner.of<Crl>().RequestFields(learner, policy, plan);
  plan.span = 1;  // For each row's next observation.
}

std::unique_ptr<Agent> Rnd::NewAgent(const LearnerSettings& learner, const LearningProblem& problem,
                                     TensorRng rng) const {
  return std::make_unique<RndAgent>(learner, problem, rng);
}

}  // namespace empower
