#include "lib/agents/fused_draw.h"

#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <numeric>

#include "lib/nn/loss_kernels.h"

namespace empower {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

float Clipped(float log_deviation) {
  return std::clamp(log_deviation, SquashedGaussian::kLeastLogDeviation,
                    SquashedGaussian::kMostLogDeviation);
}

// The actions, their log densities, and each draw's offset from its mean before the tanh.
variable_list Draw(const at::Tensor& head, const at::Tensor& noise) {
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
    const variable_list out = Draw(head, noise);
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

}  // namespace

SquashedGaussian::Sample FusedDraw(const at::Tensor& head, const at::Tensor& noise) {
  TORCH_CHECK(head.sizes() == at::IntArrayRef({noise.size(0), 2 * noise.size(1)}),
              "the noise has the wrong shape");
  const variable_list out = head.requires_grad()
                                ? DrawFunction::apply(head.contiguous(), noise.contiguous())
                                : Draw(head.contiguous(), noise.contiguous());
  return {.action = out[0], .log_density = out[1]};
}

}  // namespace empower
