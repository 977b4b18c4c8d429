#include "lib/agents/goal_network.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <utility>

#include "lib/nn/waves.h"

namespace empower {

GoalNetwork::GoalNetwork(PolicySpec policy_spec, TensorRng& rng)
    : spec(std::move(policy_spec)),
      scaler(spec.observation_size, rng.device()),
      actor({.inputs = state_features() + goal_features(),
             .width = spec.width,
             .depth = spec.depth,
             .outputs = 2 * spec.action_size,
             .layer_norm = false},
            rng, 0.1) {}

at::Tensor GoalNetwork::StateFeatures(const at::Tensor& observations) const {
  return WithWaves(scaler(observations), spec.position_columns, spec.position_octaves);
}

at::Tensor GoalNetwork::GoalFeatures(const at::Tensor& goals) const {
  std::vector<int64_t> positions = spec.position_columns;
  for (int64_t& column : positions) {
    column = std::ranges::find(spec.goal_columns, column) - spec.goal_columns.begin();
  }
  return WithWaves(scaler.Select(spec.goal_columns)(goals), positions, spec.position_octaves);
}

int64_t GoalNetwork::state_features() const {
  return spec.observation_size + WaveCount(spec.position_columns, spec.position_octaves);
}

int64_t GoalNetwork::goal_features() const {
  return std::ssize(spec.goal_columns) + WaveCount(spec.position_columns, spec.position_octaves);
}

SquashedGaussian GoalNetwork::Policy(const at::Tensor& states, const at::Tensor& goals) const {
  return SquashedGaussian(actor(at::cat({states, goals}, 1)));
}

void GoalNetwork::Name(NamedTensors& tensors) const {
  scaler.Name("input", tensors);
  actor.Name("actor", tensors);
}

}  // namespace empower
