#include "core/methods/agent.h"

#include <ATen/ops/zeros.h>

#include <cmath>

namespace empower {

AgentBatch AgentBatch::Viewing(const Batch& batch) {
  AgentBatch viewed{.offline_rows = batch.offline_rows};
  for (const auto& [name, rows] : batch.fields) viewed.fields[name] = View(rows);
  return viewed;
}

Agent::Agent(const LearnerSettings& settings, const LearningProblem& problem, TensorRng& rng)
    : settings_(settings), policy_(problem.policy, rng), averaged_(policy_) {
  constexpr double kPositionGain = 2;       // The factor on standardised positions.
  averaged_.actor = policy_.actor.Clone();  // The rest stays shared.
  if (settings.standardise)
    policy_.scaler.Standardise(problem.observations, problem.policy.position_columns,
                               kPositionGain);
}

bool Agent::IsFinite() const {
  at::Tensor total = at::zeros({}, policy_.actor.parameters().device());
  for (const auto& [name, tensor] : Tensors()) {
    if (!name.starts_with("adam.")) total += tensor.detach().sum();
  }
  return std::isfinite(total.item<float>()) && diagnostics_.AreFinite();
}

NamedTensors Agent::PolicyTensors() const {
  NamedTensors tensors;
  policy_.Name(tensors);
  averaged_.actor.Name("averaged_actor", tensors);
  return tensors;
}

}  // namespace empower
