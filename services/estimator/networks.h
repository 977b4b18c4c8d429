#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "lib/nn/mlp.h"
#include "lib/nn/scaler.h"
#include "services/estimator/model_info.h"
#include "services/estimator/readout.h"

namespace empower {

// The parts of the estimator that outlive training. `states` are always features
// [rows, feature_count], and `skills` are indices [rows]. Const methods are thread-safe.
struct SkillNetworks {
  SkillNetworks(const ModelInfo& info, TensorRng& rng);

  // Raw observations, scaled and with waves of their positions.
  at::Tensor Features(const at::Tensor& observations) const;
  // [states, one-hot skills]: the input of φ_V and μ.
  at::Tensor WithSkills(const at::Tensor& states, const at::Tensor& skills) const;
  // u_z = φ_V(s, z) / σ for every skill, as a constant [rows, K, d].
  at::Tensor Embed(const at::Tensor& states) const;
  // Ê for raw observations [rows, observation size], as [rows].
  at::Tensor Empowerment(const at::Tensor& observations) const;
  // The states that one thread takes at a time: enough to make the overhead small, and few enough
  // that a modest batch is spread over the cores.
  int64_t slice_states() const { return one_hots.is_cpu() ? 32 : 512; }
  // σ = √(d / 2), the unit in which a skill's futures are a standard Gaussian.
  double sigma() const;

  void Name(NamedTensors& tensors) const;

  std::vector<int64_t> position_columns;
  int64_t position_octaves;
  int64_t feature_count;
  Scaler scaler;
  Scaler action_scaler;  // Networks see actions in [−1, 1].
  Mlp phi_v;
  Mlp policy;  // μ
  Readout readout;
  at::Tensor one_hots;  // [K, K]
};

// The shape that all of the estimator's networks share.
MlpShape EstimatorShape(const EstimatorSettings& settings, int64_t inputs, int64_t outputs,
                        bool layer_norm = true);

}  // namespace empower
