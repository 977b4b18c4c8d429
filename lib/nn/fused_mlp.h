#pragma once

#include <ATen/core/Tensor.h>

#include "lib/nn/mlp_shape.h"

namespace empower {

// An Mlp on the CPU as a single autograd operation: x [rows, inputs] -> [rows, outputs], rows > 0.
at::Tensor FusedMlp(const MlpShape& shape, const at::Tensor& parameters, const at::Tensor& x);

// Mlp::WithEachOneHot on the CPU.
at::Tensor FusedMlpWithEachOneHot(const MlpShape& shape, const at::Tensor& parameters,
                                  const at::Tensor& x);

// Mlp::WithEach for a contiguous y, as [rows × choices, outputs].
at::Tensor FusedMlpWithEach(const MlpShape& shape, const at::Tensor& parameters,
                            const at::Tensor& x, const at::Tensor& y);

}  // namespace empower
