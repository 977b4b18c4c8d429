#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lib/agents/goal_network.h"
#include "lib/data/moments.h"
#include "lib/nn/adam.h"
#include "lib/nn/step_runner.h"
#include "services/learner/settings.h"

namespace empower {

// Raw rows from replay. B is the batch size.
struct AgentBatch {
  at::Tensor observations;   // [B, observation size]
  at::Tensor actions;        // [B, action size]
  at::Tensor critic_goals;   // [B, goal columns]
  at::Tensor actor_goals;    // [B, goal columns]
  at::Tensor bonus_targets;  // [B], NaN where there is none yet.
};

// Contrastive reinforcement learning with a learned exploration bonus. Not thread-safe.
class Agent {
 public:
  // Scalars that describe an update, by name.
  using Readings = std::map<std::string, at::Tensor>;

  Agent(const LearnerSettings& settings, const PolicySpec& spec, const Moments& moments,
        TensorRng rng);

  // `batch` is on the CPU.
  void Update(const AgentBatch& batch, uint64_t seed, TrainingThreads& threads);
  // The readings' means over the updates since the last call, or on the CPU over every eighth.
  std::map<std::string, double> TakeMeans();
  // Whether the weights are finite, and the readings since TakeMeans.
  bool IsFinite() const;

  // The actor that explores, and the slowly following copy that is evaluated.
  const GoalNetwork& policy() const { return policy_; }
  const GoalNetwork& averaged_policy() const { return averaged_; }
  // All that an update depends on.
  NamedTensors Tensors() const;

  // One head's contrastive loss, and one head's squared error of B. `states` are features.
  at::Tensor CriticLoss(size_t head, const AgentBatch& batch, const at::Tensor& states) const;
  at::Tensor BonusHeadLoss(size_t head, const AgentBatch& batch, const at::Tensor& states) const;
  // mean [ α log π(a | s, g) − f₀(s, a, g) − β min B(s, a) ] + w AnchorLoss,  a ~ π(s, g).
  // `readings` may be null. Those of the terms' pulls are filled in by the backward pass.
  at::Tensor ActorLoss(const AgentBatch& batch, const at::Tensor& states, const at::Tensor& noise,
                       Readings* readings) const;

 private:
  std::vector<at::Tensor> Parameters() const;
  void Step(const AgentBatch& batch, const at::Tensor& noise, bool measured);

  LearnerSettings settings_;
  GoalNetwork policy_;
  GoalNetwork averaged_;
  std::vector<Mlp> phis_;
  std::vector<Mlp> psis_;
  std::vector<Mlp> bonuses_;  // Empty when β is 0.
  Temperature temperature_;
  Adam adam_;
  StepRunner runner_;

  Readings sums_;
  int64_t updates_ = 0;  // Since TakeMeans, like the next.
  int64_t summed_updates_ = 0;
};

}  // namespace empower
