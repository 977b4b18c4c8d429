#include "lib/agents/goal_network.h"

#include <ATen/ATen.h>

#include <utility>

#include "lib/nn/fourier_features.h"

namespace empower {
namespace {

// A network that gives the head of a Gaussian over `size` values.
Mlp GaussianNetwork(const PolicySpec& spec, int64_t inputs, int64_t size, TensorRng& rng) {
  return {{inputs, spec.width, spec.depth, 2 * size, /*layer_norm=*/false}, rng, 0.1};
}

}  // namespace

at::Tensor SkillModel::Actions(const at::Tensor& states, const at::Tensor& skills) const {
  const at::Tensor z = skills.clamp(-0.999, 0.999).atanh();
  return Gaussian(decoder(at::cat({states, z}, 1))).mean.clamp(-1, 1);
}

GoalNetwork::GoalNetwork(PolicySpec policy_spec, TensorRng& rng)
    : spec(std::move(policy_spec)),
      scaler(spec.observation_size, rng.device()),
      actor(GaussianNetwork(spec, state_features() + goal_features(), choice_size(), rng)) {
  if (spec.skill_size == 0) return;
  skills = {
      .prior = GaussianNetwork(spec, state_features(), spec.skill_size, rng),
      .decoder = GaussianNetwork(spec, state_features() + spec.skill_size, spec.action_size, rng)};
}

at::Tensor GoalNetwork::StateFeatures(const at::Tensor& observations) const {
  return WithFourierFeatures(scaler(observations), spec.position_columns, spec.position_octaves);
}

at::Tensor GoalNetwork::GoalFeatures(const at::Tensor& goals) const {
  return WithFourierFeatures(scaler.Select(spec.goal_columns)(goals), spec.GoalPositions(),
                             spec.position_octaves);
}

int64_t GoalNetwork::state_features() const {
  return spec.observation_size + FourierFeatureCount(spec.position_columns, spec.position_octaves);
}

int64_t GoalNetwork::goal_features() const {
  return std::ssize(spec.goal_columns) +
         FourierFeatureCount(spec.GoalPositions(), spec.position_octaves);
}

SquashedGaussian GoalNetwork::Policy(const at::Tensor& states, const at::Tensor& goals) const {
  return SquashedGaussian(actor(at::cat({states, goals}, 1)));
}

void GoalNetwork::Name(NamedTensors& tensors) const {
  scaler.Name("input", tensors);
  actor.Name("actor", tensors);
  if (!skills.has_value()) return;
  skills->prior.Name("prior", tensors);
  skills->decoder.Name("decoder", tensors);
}

}  // namespace empower
