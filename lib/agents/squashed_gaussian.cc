#include "lib/agents/squashed_gaussian.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lib/nn/kernels.h"
#include "lib/nn/operations.h"

namespace empower {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

float Clipped(float log_deviation) {
  return std::clamp(log_deviation, SquashedGaussian::kLeastLogDeviation,
                    SquashedGaussian::kMostLogDeviation);
}

// The actions, their log densities, and each draw's offset from its mean before the tanh.
variable_list DrawOnCpu(const at::Tensor& head, const at::Tensor& noise) {
  const int64_t rows = noise.size(0);
  const int64_t size = noise.size(1);
  const variable_list out = {at::empty({rows, size}), at::empty({rows}), at::empty({rows, size})};
  const auto* heads = head.const_data_ptr<float>();
  auto* offsets = out[2].data_ptr<float>();
  std::vector<float> values(rows * size);  // The means, and then the densities' terms.
  for (int64_t row = 0; row < rows; ++row, heads += 2 * size) {
    std::copy_n(heads, size, &values[row * size]);
    std::transform(heads + size, heads + (2 * size), offsets + (row * size), Clipped);
  }
  kernels::Squash(values.data(), offsets, noise.const_data_ptr<float>(), rows * size,
                  out[0].data_ptr<float>(), values.data());
  auto* densities = out[1].data_ptr<float>();
  for (int64_t row = 0; row < rows; ++row)
    densities[row] = std::reduce(&values[row * size], &values[row * size] + size);
  return out;
}

// NOLINTBEGIN(readability-identifier-naming): LibTorch looks these methods up by name.
struct DrawFunction : torch::autograd::Function<DrawFunction> {
  static variable_list forward(AutogradContext* context, const at::Tensor& head,
                               const at::Tensor& noise) {
    const variable_list out = DrawOnCpu(head, noise);
    context->save_for_backward({head, out[0], out[2]});
    return {out[0], out[1]};
  }

  // With a = tanh x:  da/dx = 1 − a²  and  d log π/dx = 2a.
  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto head = saved[0].accessor<float, 2>();
    const auto actions = saved[1].accessor<float, 2>();
    const auto offsets = saved[2].accessor<float, 2>();
    const auto of_actions = gradients[0].accessor<float, 2>();
    const auto of_densities = gradients[1].accessor<float, 1>();
    const at::Tensor result = at::empty(saved[0].sizes());
    auto of_head = result.accessor<float, 2>();
    const int64_t size = actions.size(1);
    for (int64_t row = 0; row < actions.size(0); ++row) {
      for (int64_t j = 0; j < size; ++j) {
        const float a = actions[row][j];
        const float of_x = (of_actions[row][j] * (1 - (a * a))) + (of_densities[row] * 2 * a);
        const bool free = Clipped(head[row][size + j]) == head[row][size + j];
        of_head[row][j] = of_x;
        of_head[row][size + j] = free ? (of_x * offsets[row][j]) - of_densities[row] : 0;
      }
    }
    return {result, at::Tensor()};
  }
};
// NOLINTEND(readability-identifier-naming)

// SquashedGaussian::Draw on the CPU, as a single autograd operation in place of about fifty.
SquashedGaussian::Sample FusedDraw(const at::Tensor& head, const at::Tensor& noise) {
  TORCH_CHECK(head.sizes() == at::IntArrayRef({noise.size(0), 2 * noise.size(1)}),
              "the noise has the wrong shape");
  const variable_list out = head.requires_grad()
                                ? DrawFunction::apply(head.contiguous(), noise.contiguous())
                                : DrawOnCpu(head.contiguous(), noise.contiguous());
  return {.action = out[0], .log_density = out[1]};
}

}  // namespace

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
