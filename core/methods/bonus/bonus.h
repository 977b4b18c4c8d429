#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "core/methods/bonus/bonus_settings.h"
#include "core/methods/diagnostics.h"
#include "core/methods/objective_term.h"
#include "lib/nn/mlp.h"

namespace empower {

// The mean squared error over the rows [B] whose target is not NaN; 0 if there are none.
at::Tensor BonusLoss(const at::Tensor& prediction, const at::Tensor& targets);

// B(s, a), which is fitted to replay's bonus targets and guides the actor of any method. With a β
// of 0 it has no networks and no effect.
class Bonus {
 public:
  // `inputs` counts the features of a state and the values of an action.
  Bonus(const BonusSettings& settings, int64_t inputs, TensorRng& rng);

  // The factor on β at this progress through the online updates, as a tensor on the CPU.
  at::Tensor Annealing(double progress) const;
  // Adds the fitting of each head at `inputs` [B, s + a] to `targets` [B, 1], NaN where unknown.
  void AddFitting(const at::Tensor& inputs, const at::Tensor& targets,
                  std::vector<UpdateTask>& tasks) const;
  // β min B(s, a). An automatic β gives it a set share of the critic's gradient norm.
  ObjectiveTerm Guide(const at::Tensor& states, const at::Tensor& actions,
                      const ObjectiveTerm& critic, const at::Tensor& annealing,
                      Diagnostics& diagnostics) const;

  const std::vector<Mlp>& heads() const { return heads_; }

 private:
  BonusSettings settings_;
  std::vector<Mlp> heads_;
};

}  // namespace empower
