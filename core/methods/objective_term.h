#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <vector>

namespace empower {

// A term of the objective that the actor maximises, at the actions that it drew. Both members are
// constants.
struct ObjectiveTerm {
  at::Tensor value;     // The mean over rows.
  at::Tensor gradient;  // Of that, by action: [rows, action size].

  // `term` maps actions to a scalar through frozen networks.
  static ObjectiveTerm Of(const at::Tensor& actions,
                          const std::function<at::Tensor(const at::Tensor&)>& term);

  // The mean length of a row's own gradient.
  at::Tensor GradientNorm() const;
  ObjectiveTerm Times(const at::Tensor& weight) const;
};

// The sum of the terms, as a function of `actions` with their value and their gradient.
at::Tensor SumOf(const std::vector<ObjectiveTerm>& terms, const at::Tensor& actions);

}  // namespace empower
