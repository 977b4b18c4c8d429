#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/nn/mlp.h"
#include "services/learner/methods/pull.h"
#include "services/learner/methods/readings.h"
#include "services/learner/settings.h"

namespace empower {

// B(s, a), which is fitted to replay's bonus targets and guides the actor of any method. With a β
// of 0 it has no networks and no pull.
class Bonus {
 public:
  // `inputs` counts the features of a state and the values of an action.
  Bonus(const LearnerSettings& settings, int64_t inputs, TensorRng& rng);

  // The factor on β at this progress through the online updates, as a tensor on the CPU.
  at::Tensor Annealing(double progress) const;
  // Adds the fitting of each head to `targets` [B], NaN where there is none, at `inputs` [B, s +
  // a].
  void AddFitting(const at::Tensor& inputs, const at::Tensor& targets,
                  std::vector<UpdateTask>& tasks) const;
  // β min B(s, a). An automatic β gives it a set share of the critic's strength.
  Pull Guide(const at::Tensor& states, const at::Tensor& actions, const Pull& critic,
             const at::Tensor& annealing, Readings& readings) const;

  const std::vector<Mlp>& heads() const { return heads_; }

 private:
  std::optional<double> weight_;
  double share_;
  double annealing_;
  std::vector<Mlp> heads_;
};

}  // namespace empower
