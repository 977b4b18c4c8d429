#pragma once

#include <ATen/ATen.h>

#include <numbers>
#include <string>

#include "lib/nn/tensors.h"
#include "tests/support/testing.h"

namespace empower {

// The largest difference, as a fraction of the largest magnitude in `expected`.
inline double RelativeError(const at::Tensor& actual, const at::Tensor& expected) {
  EXPECT_EQ(actual.sizes(), expected.sizes());
  return ((actual - expected).abs().max() / expected.abs().max()).item<double>();
}

// The gradient of a scalar with respect to a leaf, whose stored gradient is left empty.
inline at::Tensor GradientOf(const at::Tensor& loss, const at::Tensor& leaf) {
  leaf.mutable_grad().reset();
  loss.backward({}, /*retain_graph=*/true, /*create_graph=*/false, at::TensorList(leaf));
  return std::exchange(leaf.mutable_grad(), {});
}

inline TensorFile Saved(const NamedTensors& tensors) {
  TensorFile file;
  SaveTensors(tensors, file);
  return file;
}

// The network called `name`, computed from its named tensors as a user of a model file would.
inline at::Tensor ApplyByName(const NamedTensors& tensors, const std::string& name, at::Tensor x) {
  for (int layer = 0;; ++layer) {
    const std::string prefix = absl::StrCat(name, ".", layer, ".");
    x = x.matmul(tensors.at(prefix + "weight")) + tensors.at(prefix + "bias");
    if (!tensors.contains(absl::StrCat(name, ".", layer + 1, ".weight"))) return x;
    x = x * (1 + at::erf(x / std::numbers::sqrt2)) / 2;
    if (!tensors.contains(prefix + "gain")) continue;
    x = x - x.mean(-1, true);
    x = (x / (x.square().mean(-1, true) + 1e-5).sqrt() * tensors.at(prefix + "gain")) +
        tensors.at(prefix + "shift");
  }
}

}  // namespace empower
