#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>

#include "lib/agents/gaussian.h"
#include "lib/agents/goal_policy.h"
#include "lib/agents/squashed_gaussian.h"
#include "lib/nn/mlp.h"
#include "lib/nn/scaler.h"

namespace empower {

// What a policy that picks skills z needs besides its actor. Both give the head of a Gaussian.
struct SkillModel {
  Mlp prior;    // State features -> z.
  Mlp decoder;  // State features and z -> the action.

  // The mean actions for skills u = tanh z.
  at::Tensor Actions(const at::Tensor& states, const at::Tensor& skills) const;
};

// A goal-conditioned actor, with the features that it and the learner's other networks take.
// Features are the scaled columns with Fourier features of the positions.
struct GoalNetwork {
  GoalNetwork(PolicySpec policy_spec, TensorRng& rng);

  // Raw observations [rows, observation size] -> [rows, state_features()].
  at::Tensor StateFeatures(const at::Tensor& observations) const;
  // Raw goals [rows, goal columns] -> [rows, goal_features()].
  at::Tensor GoalFeatures(const at::Tensor& goals) const;
  int64_t state_features() const;
  int64_t goal_features() const;
  // The size of what the actor picks: a skill, or else an action.
  int64_t choice_size() const { return spec.skill_size > 0 ? spec.skill_size : spec.action_size; }

  // π(· | s, g), from features.
  SquashedGaussian Policy(const at::Tensor& states, const at::Tensor& goals) const;

  void Name(NamedTensors& tensors) const;

  PolicySpec spec;
  Scaler scaler;
  Mlp actor;
  std::optional<SkillModel> skills;
};

}  // namespace empower
