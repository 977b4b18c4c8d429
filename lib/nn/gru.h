#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "lib/nn/tensors.h"

namespace empower {

// A bidirectional GRU layer (Cho et al., 2014). Its parameters are one flat tensor: for each
// direction, the input's weights, the state's weights and their two biases, in LibTorch's layout.
class BidirectionalGru {
 public:
  BidirectionalGru(int64_t inputs, int64_t width, TensorRng& rng);

  // [rows, steps, inputs] -> [rows, 2 × steps × width]: the forward pass's states by step, then the
  // backward pass's.
  at::Tensor operator()(const at::Tensor& sequence) const;

  const at::Tensor& parameters() const { return parameters_; }

 private:
  int64_t width_;
  at::Tensor parameters_;
};

}  // namespace empower
