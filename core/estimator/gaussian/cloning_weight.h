#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <string>

#include "core/estimator/settings.h"
#include "lib/nn/mlp.h"

namespace empower {

// Transitions as the networks take them.
struct Transitions {
  at::Tensor states;       // [rows, features]
  at::Tensor actions;      // [rows, action size]
  at::Tensor next_states;  // [rows, features]
};

// What the data's actions are like. Variances are means over action columns and held-out rows.
struct Behaviour {
  // b(s), the mean action in a state.
  Mlp usual_action;
  // The variance of a − b(s) that the next state reveals: the part of the agent's choices that is
  // seen to matter. It is 0 unless that is clearly more than chance.
  double effective_variance = 0;

  // Fits b(s) and an inverse model c(s, s′), and compares their errors. The rows must be in random
  // order.
  static Behaviour Fit(const Transitions& data, const EstimatorSettings& settings, TensorRng& rng);
};

// α, the pull of the skills towards the data's actions.
//
// Too much collapses the skills into one; too little lets them take actions that the data says
// nothing about, where Q's errors pass for control. Where that line lies depends on the system, so
// α is steered until the skills vary as much as the data's own choices that made a difference:
//
//   mean (π(s, z) − b(s))² = skill_spread × Behaviour::effective_variance.
//
// In data with heavy action noise most of that variance buys no empowerment, and the skills would
// have to be let loose to reach it. So α also keeps above a floor that rises with Ê.
class CloningWeight {
 public:
  // Without a behaviour α stays at its first value.
  CloningWeight(const EstimatorSettings& settings, std::optional<Behaviour> behaviour,
                at::Device device);

  at::Tensor value() const { return log_value_.exp(); }
  // False if the data's actions were tested and showed no effect on the next state.
  bool allows_skills() const {
    return !behaviour_.has_value() || behaviour_->effective_variance > 0;
  }

  bool adapts() const { return behaviour_.has_value(); }
  // One step, given that `skill_actions` [n, skills, action size] were taken in `states` [n, size],
  // whose mean Ê is `empowerment`.
  void Adapt(const at::Tensor& states, const at::Tensor& skill_actions,
             const at::Tensor& empowerment);

  // The behaviour is left out: fitting it again gives the same.
  void Name(const std::string& name, NamedTensors& tensors) const { tensors[name] = log_value_; }

 private:
  double spread_;
  std::optional<Behaviour> behaviour_;
  at::Tensor log_value_;
};

}  // namespace empower
