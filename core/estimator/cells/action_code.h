#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "core/estimator/cells/training_log.h"
#include "lib/nn/scaler.h"
#include "lib/nn/tensors.h"

namespace empower {

// Actions as networks take them: continuous ones scaled to [−1, 1], and discrete ones one-hot.
class ActionCode {
 public:
  // With tensors for a stored model to fill. No `choices` means continuous.
  ActionCode(int64_t action_size, int64_t choices);
  ActionCode(const TrainingLog& log, const Moments& moments);

  bool discrete() const { return choices_.size(0) > 0; }
  int64_t size() const { return discrete() ? choices_.size(0) : choices_.size(1); }

  // [rows, action size] -> [rows, size]
  at::Tensor Encode(const at::Tensor& actions) const;
  // The inverse. Whole numbers stay whole.
  at::Tensor Decode(const at::Tensor& codes) const;

  void Name(NamedTensors& tensors) const;

 private:
  Scaler scaler_;
  at::Tensor choices_;  // [choices, action size]
  at::Tensor whole_;    // [action size]: 1 where the log has only whole numbers.
};

}  // namespace empower
