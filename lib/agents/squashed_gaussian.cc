#include "lib/agents/squashed_gaussian.h"

#include <ATen/ATen.h>

#include <cmath>
#include <numbers>

namespace empower {

SquashedGaussian::SquashedGaussian(const at::Tensor& head) {
  const std::vector<at::Tensor> halves = head.chunk(2, 1);
  mean_ = halves[0].contiguous();
  log_deviation_ = halves[1].contiguous().clamp(-5, 2);
}

// log π = Σ [log N(x) − ln(1 − tanh² x)], where ln(1 − tanh² x) = 2 (ln 2 − x − softplus(−2x)).
SquashedGaussian::Sample SquashedGaussian::Draw(const at::Tensor& noise) const {
  const at::Tensor x = at::addcmul(mean_, log_deviation_.exp(), noise);
  const at::Tensor constant =
      (-0.5 * noise.square()) - ((0.5 * std::log(2 * std::numbers::pi)) + (2 * std::numbers::ln2));
  return {.action = x.tanh(),
          .log_density = (constant - log_deviation_ + (2 * (x + at::softplus(-2 * x)))).sum(1)};
}

Temperature::Temperature(double initial, double target_entropy, at::Device device)
    : log_value_(
          at::full({}, std::log(initial), at::dtype(at::kFloat).device(device)).requires_grad_()),
      target_entropy_(target_entropy) {}

at::Tensor Temperature::Loss(const at::Tensor& log_density) const {
  const at::Tensor entropy = -log_density.mean();
  const at::Tensor alpha = value();
  return ((log_value_.exp() - alpha) * (entropy.detach() - target_entropy_)) - (alpha * entropy);
}

}  // namespace empower
