#include "core/methods/objective_term.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/linalg_vector_norm.h>

#include "lib/nn/tensors.h"

namespace empower {

ObjectiveTerm ObjectiveTerm::Of(const at::Tensor& actions,
                                const std::function<at::Tensor(const at::Tensor&)>& term) {
  const at::Tensor free = actions.detach().requires_grad_();
  return {.value = Backward(term(free)), .gradient = free.grad()};
}

at::Tensor ObjectiveTerm::GradientNorm() const {
  return at::linalg_vector_norm(gradient, 2, {1}).sum();
}

ObjectiveTerm ObjectiveTerm::Times(const at::Tensor& weight) const {
  return {.value = value * weight, .gradient = gradient * weight};
}

at::Tensor SumOf(const std::vector<ObjectiveTerm>& terms, const at::Tensor& actions) {
  ObjectiveTerm sum = terms.front();
  for (const ObjectiveTerm& term : std::span(terms).subspan(1)) {
    sum = {.value = sum.value + term.value, .gradient = sum.gradient + term.gradient};
  }
  // The second part is 0, and has the gradient that was worked out before.
  return sum.value + ((actions - actions.detach()) * sum.gradient).sum();
}

}  // namespace empower
