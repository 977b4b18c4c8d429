#include "lib/nn/gru.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/gru_cell.h>

#include <cmath>
#include <vector>

namespace empower {

BidirectionalGru::BidirectionalGru(int64_t inputs, int64_t width, TensorRng& rng)
    : width_(width),
      parameters_((((2 * rng.Uniform({6 * width * (inputs + width + 2)})) - 1) /
                   std::sqrt(static_cast<double>(width)))
                      .requires_grad_()) {}

at::Tensor BidirectionalGru::operator()(const at::Tensor& sequence) const {
  const std::vector<at::Tensor> steps = sequence.unbind(1);
  const int64_t gates = 3 * width_;
  std::vector<at::Tensor> states(2 * steps.size());
  for (size_t direction = 0; const at::Tensor& own : parameters_.chunk(2)) {
    const std::vector<at::Tensor> parts =
        own.split_with_sizes({gates * sequence.size(2), gates * width_, gates, gates});
    at::Tensor state = sequence.new_zeros({sequence.size(0), width_});
    for (size_t i = 0; i < steps.size(); ++i) {
      const size_t step = direction == 0 ? i : steps.size() - 1 - i;
      state = at::gru_cell(steps[step], state, parts[0].view({gates, -1}),
                           parts[1].view({gates, -1}), parts[2], parts[3]);
      states[(direction * steps.size()) + step] = state;
    }
    ++direction;
  }
  return at::cat(states, 1);
}

}  // namespace empower
