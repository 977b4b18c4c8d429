#include "services/learner/methods/pull.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/linalg_vector_norm.h>

#include "lib/nn/tensors.h"

namespace empower {

Pull Pull::Of(const at::Tensor& actions, const std::function<at::Tensor(const at::Tensor&)>& term) {
  const at::Tensor free = actions.detach().requires_grad_();
  return {.value = Backward(term(free)), .gradient = free.grad()};
}

at::Tensor Pull::Strength() const { return at::linalg_vector_norm(gradient, 2, {1}).sum(); }

Pull Pull::Times(const at::Tensor& weight) const {
  return {.value = value * weight, .gradient = gradient * weight};
}

at::Tensor SumOf(const std::vector<Pull>& pulls, const at::Tensor& actions) {
  Pull sum = pulls.front();
  for (const Pull& pull : std::span(pulls).subspan(1)) {
    sum = {.value = sum.value + pull.value, .gradient = sum.gradient + pull.gradient};
  }
  return sum.value + ((actions - actions.detach()) * sum.gradient).sum();
}

}  // namespace empower
