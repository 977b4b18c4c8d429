#include "services/estimator/networks.h"

#include <ATen/ATen.h>

#include <cmath>

#include "lib/nn/waves.h"

namespace empower {

MlpShape EstimatorShape(const EstimatorSettings& settings, int64_t inputs, int64_t outputs,
                        bool layer_norm) {
  return {.inputs = inputs,
          .width = settings.width,
          .depth = settings.depth,
          .outputs = outputs,
          .layer_norm = layer_norm};
}

SkillNetworks::SkillNetworks(const ModelInfo& info, TensorRng& rng)
    : position_columns(info.position_columns),
      position_octaves(info.settings.position_octaves),
      feature_count(info.observation_size + WaveCount(position_columns, position_octaves)),
      scaler(info.observation_size, rng.device()),
      action_scaler(info.action_size, rng.device()),
      phi_v(EstimatorShape(info.settings, feature_count + info.settings.skills,
                           info.settings.embedding_size),
            rng),
      policy(EstimatorShape(info.settings, phi_v.shape().inputs, info.action_size, false), rng,
             0.1),
      readout(info.settings.skills, info.settings.embedding_size, info.settings.readout_draws,
              rng.device()),
      one_hots(at::eye(info.settings.skills, rng.device())) {}

at::Tensor SkillNetworks::Features(const at::Tensor& observations) const {
  return WithWaves(scaler(observations), position_columns, position_octaves);
}

at::Tensor SkillNetworks::WithSkills(const at::Tensor& states, const at::Tensor& skills) const {
  return at::cat({states, one_hots.index_select(0, skills)}, 1);
}

at::Tensor SkillNetworks::Embed(const at::Tensor& states) const {
  return phi_v.WithEachOneHot(states).div_(sigma()).view({states.size(0), one_hots.size(0), -1});
}

at::Tensor SkillNetworks::Empowerment(const at::Tensor& observations) const {
  const at::Tensor states = Features(observations);
  if (states.size(0) == 0) return states.new_empty({0});
  std::vector<at::Tensor> values;
  for (const at::Tensor& slice : states.split(slice_states()))
    values.push_back(readout(Embed(slice)));
  return values.size() == 1 ? values[0] : at::cat(values);
}

double SkillNetworks::sigma() const {
  return std::sqrt(static_cast<double>(phi_v.shape().outputs) / 2);
}

void SkillNetworks::Name(NamedTensors& tensors) const {
  scaler.Name("input", tensors);
  action_scaler.Name("action", tensors);
  phi_v.Name("phi_v", tensors);
  policy.Name("policy", tensors);
  readout.Name("readout", tensors);
}

}  // namespace empower
