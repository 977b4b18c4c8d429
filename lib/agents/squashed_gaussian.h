#pragma once

#include <ATen/core/Tensor.h>

namespace empower {

// The distribution of tanh(x) for Gaussian x: a policy over actions in (−1, 1).
class SquashedGaussian {
 public:
  // `head` [rows, 2 × actions] holds x's means, then its log deviations, clipped here to [−5, 2].
  explicit SquashedGaussian(const at::Tensor& head);

  struct Sample {
    at::Tensor action;       // [rows, actions]
    at::Tensor log_density;  // [rows]
  };

  // The draw for standard normal `noise` [rows, actions]; gradients pass through it.
  Sample Draw(const at::Tensor& noise) const;
  at::Tensor MeanAction() const { return mean_.tanh(); }

 private:
  at::Tensor mean_;
  at::Tensor log_deviation_;
};

// The weight α of a policy's entropy, tuned so that the entropy approaches a target.
class Temperature {
 public:
  Temperature(double initial, double target_entropy, at::Device device);

  // mean(α log π) for the policy, plus a term of value 0 whose gradient tunes α alone:
  // ∂/∂ln α = α (entropy − target).
  at::Tensor Loss(const at::Tensor& log_density) const;

  at::Tensor value() const { return log_value_.detach().exp(); }
  const at::Tensor& parameters() const { return log_value_; }

 private:
  at::Tensor log_value_;
  double target_entropy_;
};

}  // namespace empower
