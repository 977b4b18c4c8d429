#pragma once

#include <ATen/core/Tensor.h>

#include <utility>

namespace empower {

// The distribution of tanh(x) for Gaussian x: a policy over actions in (−1, 1).
class SquashedGaussian {
 public:
  static constexpr float kLeastLogDeviation = -5;
  static constexpr float kMostLogDeviation = 2;

  // `head` [rows, 2 × actions] holds x's means, then its log deviations before they are clipped.
  explicit SquashedGaussian(at::Tensor head) : head_(std::move(head)) {}

  struct Sample {
    at::Tensor action;       // [rows, actions]
    at::Tensor log_density;  // [rows]
  };

  // The draw for standard normal `noise` [rows, actions]; gradients pass through it.
  Sample Draw(const at::Tensor& noise) const;
  at::Tensor MeanAction() const { return head_.slice(1, 0, head_.size(1) / 2).tanh(); }

 private:
  at::Tensor head_;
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
