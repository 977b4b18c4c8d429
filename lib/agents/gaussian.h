#pragma once

#include <ATen/core/Tensor.h>

#include "lib/agents/squashed_gaussian.h"

namespace empower {

// Independent normal variables, a row for each of several cases.
struct Gaussian {
  // `head` is as for a SquashedGaussian.
  explicit Gaussian(const at::Tensor& head)
      : mean(head.slice(1, 0, head.size(1) / 2)),
        log_deviation(head.slice(1, head.size(1) / 2)
                          .clamp(SquashedGaussian::kLeastLogDeviation,
                                 SquashedGaussian::kMostLogDeviation)) {}

  at::Tensor Draw(const at::Tensor& noise) const {
    return mean.addcmul(log_deviation.exp(), noise);
  }
  // −ln p(x) without its constant, as [rows].
  at::Tensor Surprise(const at::Tensor& x) const {
    return x.sub(mean).div(log_deviation.exp()).square().mul(0.5).add(log_deviation).sum(1);
  }
  // KL(this ‖ other), as [rows].
  at::Tensor DivergenceFrom(const Gaussian& other) const {
    const at::Tensor variance_ratio = log_deviation.sub(other.log_deviation).mul(2).exp();
    return other.Surprise(mean).add(variance_ratio.sub(1).mul(0.5).sub(log_deviation).sum(1));
  }

  at::Tensor mean;
  at::Tensor log_deviation;
};

}  // namespace empower
