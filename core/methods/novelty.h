#pragma once

#include <ATen/core/Tensor.h>

#include "lib/nn/mlp.h"

namespace empower {

// Random network distillation (Burda et al., 2019): a network is trained to copy a fixed, random
// one, so its error is high on inputs unlike those it was trained on.
struct Novelty {
  Novelty(const MlpShape& shape, TensorRng& rng)
      : target(Mlp(shape, rng).Clone()), predictor(shape, rng) {}

  // The mean squared error of each row, [rows]. Gradients reach `predictor`.
  at::Tensor Error(const at::Tensor& inputs) const {
    return predictor(inputs).sub(target(inputs)).square().mean(1);
  }

  void Name(NamedTensors& tensors) const {
    target.Name("novelty_fixed", tensors);
    predictor.Name("novelty_trained", tensors);
  }

  Mlp target;
  Mlp predictor;
};

}  // namespace empower
