#include "core/estimator/gaussian/networks.h"

#include <ATen/ATen.h>

#include <cmath>

#include "lib/nn/fourier_features.h"

namespace empower {

GaussianNetworks::GaussianNetworks(const ModelInfo& info, TensorRng& rng)
    : position_columns(info.position_columns),
      position_octaves(info.settings.position_octaves),
      feature_count(info.observation_size +
                    FourierFeatureCount(position_columns, position_octaves)),
      scaler(info.observation_size, rng.device()),
      action_scaler(info.action_size, rng.device()),
      phi_v(info.settings.Shape(feature_count + info.settings.skills, info.settings.embedding_size),
            rng),
      policy(info.settings.Shape(phi_v.shape().inputs, info.action_size, false), rng, 0.1),
      readout(info.settings.skills, info.settings.embedding_size, info.settings.readout_draws,
              rng.device()),
      one_hots(at::eye(info.settings.skills, rng.device())) {}

at::Tensor GaussianNetworks::Features(const at::Tensor& observations) const {
  return WithFourierFeatures(scaler(observations), position_columns, position_octaves);
}

at::Tensor GaussianNetworks::WithSkills(const at::Tensor& states, const at::Tensor& skills) const {
  return at::cat({states, one_hots.index_select(0, skills)}, 1);
}

at::Tensor GaussianNetworks::Embed(const at::Tensor& states) const {
  return phi_v.WithEachOneHot(states).div_(sigma()).view({states.size(0), one_hots.size(0), -1});
}

at::Tensor GaussianNetworks::Empowerment(const at::Tensor& observations) const {
  return InBlocks(Features(observations), slice_states(),
                  [&](const at::Tensor& states) { return readout(Embed(states)); });
}

at::Tensor GaussianNetworks::SkillActions(const at::Tensor& observations,
                                          const at::Tensor& skills) const {
  const at::Tensor states = Features(observations);
  const at::Tensor inputs = WithSkills(states, skills.to(states.device()));
  return action_scaler.Unscale(policy(inputs).clamp(-1, 1)) + NanIfBad(states);
}

double GaussianNetworks::sigma() const {
  return std::sqrt(static_cast<double>(phi_v.shape().outputs) / 2);
}

void GaussianNetworks::Name(NamedTensors& tensors) const {
  scaler.Name("input", tensors);
  action_scaler.Name("action", tensors);
  phi_v.Name("phi_v", tensors);
  policy.Name("policy", tensors);
  readout.Name("readout", tensors);
}

}  // namespace empower
