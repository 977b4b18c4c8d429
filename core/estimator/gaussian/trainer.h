#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "core/estimator/gaussian/cloning_weight.h"
#include "core/estimator/gaussian/networks.h"
#include "lib/data/dataset.h"
#include "lib/nn/adam.h"
#include "lib/nn/mlp.h"
#include "lib/nn/step_runner.h"

namespace empower {

// Trains the four networks of the paper's model on a dataset.
class GaussianTrainer final : public EstimateTrainer {
 public:
  struct Batch : Transitions {
    at::Tensor skills;  // [rows], at random.
  };

  // All that is random in one update. They are drawn on the CPU, so every device gets the same.
  using Draws = NamedTensors;

  // `data` must outlive the trainer. `rng` gives the first weights and the device.
  GaussianTrainer(const ModelInfo& info, const Dataset& data, TensorRng rng);

  void Update(int64_t number, TrainingThreads& threads) override;
  Losses LastLosses() const override;
  const Estimate& estimate() const override { return networks_; }
  // It only tests for control, without which the skills are held together.
  Verdict Judge() const override { return {.control = alpha_.allows_skills()}; }
  NamedTensors Tensors() const override;

  Draws Draw(int64_t number) const;
  Batch Sample(const Draws& draws) const;
  // L_Q + L_V, where L_V = ℓ( V(s⁺ | s, z), Q̄(s⁺ | s, π(s, z), z) ) and s⁺ runs over the batch.
  at::Tensor ValueLoss(const Batch& batch, const Draws& draws) const;
  struct PolicyTerms {
    at::Tensor loss;
    at::Tensor actions;     // What the skills did, [states, skills, action size].
    at::Tensor embeddings;  // [states, K, d]
  };
  // L_π = mean [ −g_z · φ_Q(s, π(s, z), z) / (σ K) + (α / 2) ‖μ(s, z) − a‖² ] over a few states of
  // the batch and a few distinct skills at each. Only μ gets its gradient.
  PolicyTerms PolicyLoss(const Batch& batch, const Draws& draws) const;

 private:
  void Step(const Draws& draws);
  // The transitions with these numbers.
  Transitions Gather(const at::Tensor& numbers) const;
  std::optional<Behaviour> FitBehaviour(TensorRng& rng) const;
  // clip(action + noise, −1, 1), and 0 in a column that the data never varies.
  at::Tensor Perturb(const at::Tensor& actions, const at::Tensor& noise) const;

  EstimatorSettings settings_;
  uint64_t seed_;
  GaussianNetworks networks_;
  std::vector<int64_t> future_columns_;  // What ψ sees.
  Mlp phi_q_;
  Mlp psi_;
  Mlp target_phi_q_;
  Mlp target_phi_v_;
  Mlp target_psi_;
  Adam adam_;

  at::Tensor observations_;     // [rows, observation size], raw.
  at::Tensor actions_;          // [rows, action size]
  at::Tensor transition_rows_;  // [transitions]
  CloningWeight alpha_;
  at::Tensor losses_;  // [2]
  StepRunner runner_;
};

}  // namespace empower
