#pragma once

#include <ATen/core/Tensor.h>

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

}  // namespace empower
