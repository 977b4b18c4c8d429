#include "lib/agents/squashed_gaussian.h"

#include <ATen/ATen.h>

#include <cmath>
#include <numbers>

#include "lib/agents/fused_draw.h"
#include "lib/nn/operations.h"

namespace empower {

// log π = Σ [log N(x) − ln(1 − tanh² x)], where ln(1 − tanh² x) = 2 (ln 2 − x − softplus(−2x)).
SquashedGaussian::Sample SquashedGaussian::Draw(const at::Tensor& noise) const {
  if (UsesKernels(head_)) return FusedDraw(head_, noise);
  const std::vector<at::Tensor> halves = head_.chunk(2, 1);
  const at::Tensor log_deviation = halves[1].clamp(kLeastLogDeviation, kMostLogDeviation);
  const at::Tensor x = at::addcmul(halves[0], log_deviation.exp(), noise);
  const at::Tensor constant =
      (-0.5 * noise.square()) - ((0.5 * std::log(2 * std::numbers::pi)) + (2 * std::numbers::ln2));
  return {.action = x.tanh(),
          .log_density = (constant - log_deviation + (2 * (x + at::softplus(-2 * x)))).sum(1)};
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
