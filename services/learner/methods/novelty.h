#pragma once

#include <ATen/core/Tensor.h>

#include "lib/nn/mlp.h"

namespace empower {

// Random network distillation (Burda et al., 2019): a network is trained to copy a fixed, random
// one, so its error is high on inputs unlike those it was trained on.
struct Novelty {
  Novelty(const MlpShape& shape, TensorRng& rng)
      : fixed(Mlp(shape, rng).Clone()), trained(shape, rng) {}

  // The mean squared error of each row, [rows]. Gradients reach `trained`.
  at::Tensor Error(const at::Tensor& inputs) const {
    return trained(inputs).sub(fixed(inputs)).square().mean(1);
  }

  void Name(NamedTensors& tensors) const {
    fixed.Name("novelty_fixed", tensors);
    trained.Name("novelty_trained", tensors);
  }

  Mlp fixed;
  Mlp trained;
};

}  // namespace empower
