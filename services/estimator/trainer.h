#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/data/dataset.h"
#include "lib/nn/adam.h"
#include "lib/nn/mlp.h"
#include "lib/nn/step_runner.h"
#include "services/estimator/cloning_weight.h"
#include "services/estimator/networks.h"

namespace empower {

// Trains the estimator's four networks on a dataset. An update's randomness follows from the seed
// and its number, so a restored trainer continues exactly as the saved one would have.
class EstimatorTrainer {
 public:
  struct Batch : Transitions {
    at::Tensor skills;  // [rows], at random.
  };

  // All that is random in one update. They are drawn on the CPU, so every device gets the same.
  struct Draws {
    at::Tensor transitions;     // [B]
    at::Tensor data_noise;      // [B, action size], for the data's actions.
    at::Tensor skills;          // [B]
    at::Tensor target_noise;    // [B, action size], for the actions in V's target.
    at::Tensor policy_skills;   // [policy states, policy skills], distinct in each row.
    at::Tensor gradient_noise;  // [policy states, policy draws, d]
    at::Tensor policy_noise;    // [policy states × policy skills, action size]
  };

  struct Losses {
    double value = 0;
    double policy = 0;
    double cloning_weight = 0;
  };

  // `data` must outlive the trainer. `rng` gives the first weights and the device.
  EstimatorTrainer(const ModelInfo& info, const Dataset& data, TensorRng rng);

  void Update(int64_t number, TrainingThreads& threads);
  // The losses that the last update started from.
  Losses LastLosses() const;
  // Ê of `count` of the dataset's states, the same ones each time, as [count, 1].
  Matrix SampleEmpowerment(int64_t count) const;
  // False if the data's actions showed no effect, in which case the skills are held together.
  bool found_control() const { return alpha_.allows_skills(); }
  // The networks that Model loads and, under "training.", all else that an update depends on.
  NamedTensors Tensors() const;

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
  SkillNetworks networks_;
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
