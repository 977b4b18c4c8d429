#include "services/learner/methods/agent.h"

#include <ATen/ops/zeros.h>

#include <cmath>

#include "services/learner/methods/contrastive_agent.h"
#include "services/learner/methods/supe_agent.h"

namespace empower {

Agent::Agent(const LearnerSettings& settings, const PolicySpec& spec, const Moments& moments,
             TensorRng& rng)
    : settings_(settings), policy_(spec, rng), averaged_(policy_) {
  averaged_.actor = policy_.actor.Clone();  // The rest stays shared.
  if (settings.standardise) {
    policy_.scaler.Standardise(moments, spec.position_columns, settings.position_gain);
  }
}

bool Agent::IsFinite() const {
  at::Tensor total = at::zeros({}, policy_.actor.parameters().device());
  for (const auto& [name, tensor] : Tensors()) {
    if (!name.starts_with("adam.")) total += tensor.detach().sum();
  }
  return std::isfinite(total.item<float>()) && sums_.AreFinite();
}

NamedTensors Agent::PolicyTensors() const {
  NamedTensors tensors;
  policy_.Name(tensors);
  averaged_.actor.Name("averaged_actor", tensors);
  return tensors;
}

std::unique_ptr<Agent> NewAgent(const LearnerSettings& settings, const PolicySpec& spec,
                                const Moments& moments, TensorRng rng) {
  if (settings.method == "supe") return std::make_unique<SupeAgent>(settings, spec, moments, rng);
  return std::make_unique<ContrastiveAgent>(settings, spec, moments, rng);
}

}  // namespace empower
