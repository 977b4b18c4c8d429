#include "lib/agents/goal_network.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <utility>

namespace empower {
namespace {

at::Tensor WithWaves(const at::Tensor& scaled, const std::vector<int64_t>& positions,
                     int64_t octaves) {
  if (octaves == 0) return scaled;
  const at::Tensor frequencies = at::arange(octaves, scaled.options()).exp2_();
  const at::Tensor phases = (Columns(scaled, positions).unsqueeze(2) * frequencies).flatten(1);
  return at::cat({scaled, phases.sin(), phases.cos()}, 1);
}

int64_t WaveCount(const PolicySpec& spec) {
  return 2 * spec.position_octaves * std::ssize(spec.position_columns);
}

}  // namespace

GoalNetwork::GoalNetwork(PolicySpec policy_spec, TensorRng& rng)
    : spec(std::move(policy_spec)),
      scaler(spec.observation_size, rng.device()),
      actor({.inputs = state_features() + goal_features(),
             .width = spec.width,
             .depth = spec.depth,
             .outputs = 2 * spec.action_size,
             .layer_norm = spec.layer_norm},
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

int64_t GoalNetwork::state_features() const { return spec.observation_size + WaveCount(spec); }

int64_t GoalNetwork::goal_features() const {
  return std::ssize(spec.goal_columns) + WaveCount(spec);
}

SquashedGaussian GoalNetwork::Policy(const at::Tensor& states, const at::Tensor& goals) const {
  return SquashedGaussian(actor(at::cat({states, goals}, 1)));
}

void GoalNetwork::Name(NamedTensors& tensors) const {
  scaler.Name("input", tensors);
  actor.Name("actor", tensors);
}

}  // namespace empower
