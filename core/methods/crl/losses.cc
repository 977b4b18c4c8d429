#include "core/methods/crl/losses.h"

#include <ATen/ATen.h>

#include <cmath>

#include "lib/nn/operations.h"

namespace empower {

at::Tensor PairLogits(const at::Tensor& phi, const at::Tensor& psi) {
  return InnerProducts(phi / std::sqrt(static_cast<double>(phi.size(1))), psi);
}

// −ln σ(f) = softplus(f) − f and −ln(1 − σ(f)) = softplus(f).
at::Tensor BinaryContrastiveLoss(const at::Tensor& logits) {
  return (SumSoftplus(logits) - logits.diagonal()).sum() / logits.numel();
}

at::Tensor SoftmaxContrastiveLoss(const at::Tensor& logits) {
  const at::Tensor normaliser = LogSumExp(logits);
  return (normaliser - logits.diagonal() + (0.01 * normaliser * normaliser)).mean();
}

at::Tensor AnchorLoss(const at::Tensor& chosen, const at::Tensor& recorded) {
  return at::mse_loss(chosen, recorded, at::Reduction::Sum) / chosen.size(0);
}

}  // namespace empower
