#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "core/estimator/estimate.h"
#include "core/estimator/gaussian/readout.h"
#include "core/estimator/model_info.h"
#include "lib/nn/mlp.h"
#include "lib/nn/scaler.h"

namespace empower {

// What outlives the training of the paper's model. `states` are always features
// [rows, feature_count], and `skills` are indices [rows]. Const methods are thread-safe.
struct GaussianNetworks final : Estimate {
  GaussianNetworks(const ModelInfo& info, TensorRng& rng);

  // Raw observations, scaled and with Fourier features of their positions.
  at::Tensor Features(const at::Tensor& observations) const;
  // [states, one-hot skills]: the input of φ_V and μ.
  at::Tensor WithSkills(const at::Tensor& states, const at::Tensor& skills) const;
  // u_z = φ_V(s, z) / σ for every skill, as a constant [rows, K, d].
  at::Tensor Embed(const at::Tensor& states) const;
  at::Tensor Empowerment(const at::Tensor& observations) const override;
  at::Tensor SkillActions(const at::Tensor& observations, const at::Tensor& skills) const override;
  int64_t slice_states() const override { return one_hots.is_cpu() ? 32 : 512; }
  // σ = √(d / 2), the unit in which a skill's futures are a standard Gaussian.
  double sigma() const;

  void Name(NamedTensors& tensors) const override;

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

}  // namespace empower
