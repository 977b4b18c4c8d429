#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "core/methods/diagnostics.h"
#include "core/methods/supe/supe.h"
#include "lib/agents/goal_network.h"
#include "lib/nn/gru.h"

namespace empower {

// A few steps in a row, of which the last may be padding.
struct Windows {
  at::Tensor states;   // [rows, steps, state features]
  at::Tensor actions;  // [rows, steps, action size]
  at::Tensor lengths;  // [rows, 1]
};

// q(z | window), which with a policy's prior and decoder makes SUPE's variational autoencoder.
class SkillEncoder {
 public:
  SkillEncoder(const Supe& settings, const GoalNetwork& policy, TensorRng& rng);

  // A constant draw of z for each window, given standard normal `noise` [rows, skill size].
  at::Tensor Draw(const Windows& windows, const at::Tensor& noise) const;
  // mean [ −Σ over steps of ln p(a | s, z)  +  w KL(q(z | window) ‖ p(z | s₀)) ] for z ~ q, with
  // the first term divided by the number of steps and without its constant.
  at::Tensor Loss(const Windows& windows, const SkillModel& skills, const at::Tensor& noise,
                  Diagnostics& diagnostics) const;

  std::vector<at::Tensor> Parameters() const { return {gru_.parameters(), head_.parameters()}; }
  void Name(NamedTensors& tensors) const;

 private:
  Gaussian Posterior(const Windows& windows) const;

  double kl_weight_;
  BidirectionalGru gru_;
  Mlp head_;
};

}  // namespace empower
