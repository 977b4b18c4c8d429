#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "lib/data/moments.h"
#include "lib/nn/tensors.h"

namespace empower {

// Turns raw values into network inputs: (x − offset) × factor by column.
class Scaler {
 public:
  // The identity.
  Scaler(int64_t columns, at::Device device);

  // Standardises each column, then multiplies `emphasised` ones by `gain`. A constant one gives 0.
  void Standardise(const Moments& moments, const std::vector<int64_t>& emphasised, double gain);
  // Maps each column's range to [−1, 1]. A constant one gives 0.
  void FitRange(const Moments& moments);

  at::Tensor operator()(const at::Tensor& rows) const;
  at::Tensor Unscale(const at::Tensor& scaled) const;
  // [1, columns]: 0 for a constant column, else 1.
  at::Tensor Varying() const { return factor_.sign(); }
  // The scaler for rows that hold only these columns.
  Scaler Select(const std::vector<int64_t>& columns) const;
  void Name(const std::string& name, NamedTensors& tensors) const;

 private:
  at::Tensor offset_;  // [1, columns]
  at::Tensor factor_;  // [1, columns]
};

}  // namespace empower
