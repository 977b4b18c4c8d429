#include "core/methods/agent.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/zeros.h>

#include <cmath>

namespace empower {

AgentBatch AgentBatch::Viewing(const Batch& batch) {
  AgentBatch viewed{.offline_rows = batch.offline_rows};
  for (const auto& [name, rows] : batch.fields) viewed.fields[name] = View(rows);
  return viewed;
}

Agent::Agent(const LearnerSettings& settings, const LearningProblem& problem,
             double first_temperature, TensorRng& rng)
    : settings_(settings),
      policy_(problem.policy, rng),
      averaged_(policy_),
      temperature_(first_temperature,
                   settings.target_entropy * static_cast<double>(policy_.choice_size()),
                   rng.device()) {
  averaged_.actor = policy_.actor.Clone();  // The rest stays shared.
  if (settings.standardise)
    policy_.scaler.Standardise(problem.observations, problem.policy.position_columns,
                               settings.position_gain);
}

bool Agent::IsFinite() const {
  at::Tensor total = at::zeros({}, policy_.actor.parameters().device());
  for (const auto& [name, tensor] : Tensors()) {
    if (!name.starts_with("adam.")) total += tensor.detach().sum();
  }
  return std::isfinite(total.item<float>()) && diagnostics_.AreFinite();
}

at::Tensor Agent::ActorLoss(const SquashedGaussian::Sample& draw,
                            const std::vector<ObjectiveTerm>& terms,
                            Diagnostics& diagnostics) const {
  const at::Tensor objective = SumOf(terms, draw.action);
  const at::Tensor loss = temperature_.Loss(draw.log_density) - objective;
  diagnostics.insert({{"actor_loss", loss.detach()},
                      {"actor_value", terms.front().value},
                      {"critic_pull", terms.front().GradientNorm()},
                      {"entropy", -draw.log_density.detach().mean()},
                      {"temperature", temperature_.value()}});
  return loss;
}

NamedTensors Agent::PolicyTensors() const {
  NamedTensors tensors = {{"log_temperature", temperature_.parameters()}};
  policy_.Name(tensors);
  averaged_.actor.Name("averaged_actor", tensors);
  return tensors;
}

}  // namespace empower
