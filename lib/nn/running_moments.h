#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>

#include "lib/nn/tensors.h"

namespace empower {

// The mean and deviation of each column over all batches so far or, once there have been `memory`,
// with exponential forgetting at that horizon. It changes only in place.
class RunningMoments {
 public:
  RunningMoments(int64_t columns, int64_t memory, at::Device device);

  // Adds [rows, columns]. A scalar `weight` of 1 counts them, and one of 0 does not.
  void Add(const at::Tensor& batch, const at::Tensor& weight);

  // Both are [1, columns]. The deviation is at least 1e-10.
  const at::Tensor& mean() const { return mean_; }
  at::Tensor deviation() const { return variance_.clamp_min(1e-20).sqrt(); }
  void Name(const std::string& name, NamedTensors& tensors) const;

 private:
  int64_t memory_;
  at::Tensor batches_;
  at::Tensor mean_;
  at::Tensor variance_;
};

}  // namespace empower
