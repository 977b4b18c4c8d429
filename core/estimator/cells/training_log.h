#pragma once

#include <ATen/core/Tensor.h>

#include "core/estimator/model_info.h"
#include "lib/data/dataset.h"
#include "lib/nn/tensors.h"

namespace empower {

// A dataset as training reads it. It shares the dataset's memory, which must outlive it.
struct TrainingLog {
  TrainingLog(const Dataset& data, const ModelInfo& info);

  // `count` of `rows`, drawn with replacement.
  static at::Tensor Draw(const at::Tensor& rows, int64_t count, TensorRng& rng);

  at::Tensor observations;  // [rows, observation size], raw.
  at::Tensor actions;       // [rows, action size], raw.
  at::Tensor last_rows;     // [rows]: the last of each row's episode.
  at::Tensor dead;          // [rows], true at a dead end.
  at::Tensor held;          // [rows], true if it is kept from training.
  // The rows that have a next one, to train on and to judge by. Only the second may be empty.
  at::Tensor training_rows;
  at::Tensor held_rows;
  at::Tensor choices;  // Dataset::Choices
};

}  // namespace empower
