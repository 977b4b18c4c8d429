#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "lib/agents/goal_network.h"
#include "lib/nn/adam.h"
#include "lib/nn/running_moments.h"
#include "services/learner/methods/novelty.h"
#include "services/learner/methods/pull.h"
#include "services/learner/methods/readings.h"
#include "services/learner/settings.h"

namespace empower {

// What RND adds to CRL: twin critics Q_r(s, a) of the novelty of the next state. It sees only
// online rows, which are the last of a batch. Until there are any, a weight of 0 leaves it as it
// is.
class Curiosity {
 public:
  struct Transitions {
    at::Tensor taken;              // [rows, state features + action size]
    at::Tensor next_observations;  // [rows, observation size]
    at::Tensor next_taken;         // With the policy's action.
    at::Tensor weight;             // 0 or 1.
  };

  Curiosity(const LearnerSettings& settings, const GoalNetwork& policy, TensorRng& rng);

  // Finds the gradients of the novelty's error e and of Σ (Q_r(s, a) − r − γ min Q̄_r(s′, a′))²,
  // where r is e over the running deviation of its discounted sum. Guide may run beside it.
  void Fit(const Transitions& online, Readings& readings);
  // Applies them.
  void Step();
  // β_rnd min Q_r(s, a) over the online rows of a whole batch.
  Pull Guide(const at::Tensor& states, const at::Tensor& actions, const at::Tensor& weight,
             Readings& readings) const;

  void Name(NamedTensors& tensors) const;

 private:
  LearnerSettings settings_;
  Novelty novelty_;
  std::vector<Mlp> critics_;
  std::vector<Mlp> targets_;
  Adam novelty_adam_;
  Adam critic_adam_;
  RunningMoments observations_;
  at::Tensor error_sums_;  // [rows, 1], discounted from one batch to the next.
  RunningMoments error_sum_moments_;
};

}  // namespace empower
