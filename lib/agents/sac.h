#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "lib/agents/sac_settings.h"
#include "lib/agents/squashed_gaussian.h"
#include "lib/nn/adam.h"
#include "lib/nn/mlp.h"
#include "lib/nn/runtime.h"

namespace empower {

struct SacBatch {
  at::Tensor observations;       // [rows, observation size]
  at::Tensor actions;            // [rows, action size]
  at::Tensor rewards;            // [rows]
  at::Tensor next_observations;  // [rows, observation size]
  at::Tensor continues;          // [rows]: 0 where the step terminated, else 1.
};

// Soft actor-critic (Haarnoja et al., 2018) with twin critics and a tuned temperature. It knows
// nothing of where its batches come from. Not thread-safe.
class Sac {
 public:
  Sac(const SacSettings& settings, int64_t observation_size, int64_t action_size, TensorRng& rng);

  void Update(const SacBatch& batch, TensorRng& rng, TrainingThreads& threads);

  // Its output is the head of a SquashedGaussian.
  const Mlp& actor() const { return actor_; }

  // Σ over critics of mean (Q(s, a) − y)²,  y = r + γ c (min Q̄(s′, a′) − α log π(a′ | s′)).
  at::Tensor CriticLoss(const SacBatch& batch, const at::Tensor& noise) const;
  // mean (α log π(a | s) − min Q(s, a)),  a ~ π(s).
  at::Tensor ActorLoss(const at::Tensor& observations, const at::Tensor& noise) const;

  NamedTensors Tensors() const;

 private:
  SacSettings settings_;
  Mlp actor_;
  std::vector<Mlp> critics_;
  std::vector<Mlp> target_critics_;
  Temperature temperature_;
  Adam adam_;
};

}  // namespace empower
