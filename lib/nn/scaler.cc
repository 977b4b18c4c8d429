#include "lib/nn/scaler.h"

#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

namespace empower {

Scaler::Scaler(int64_t columns, at::Device device)
    : offset_(at::zeros({1, columns}, device)), factor_(at::ones({1, columns}, device)) {}

void Scaler::Standardise(const Moments& moments, const std::vector<int64_t>& emphasised,
                         double gain) {
  std::vector<float> factor = moments.deviation;
  for (float& value : factor) value = value > 0 ? 1 / value : 0;
  for (const int64_t column : emphasised) factor[column] *= static_cast<float>(gain);
  offset_.copy_(View(moments.mean, offset_.size(1)));
  factor_.copy_(View(factor, factor_.size(1)));
}

at::Tensor Scaler::operator()(const at::Tensor& rows) const {
  return rows.to(offset_.device()).sub(offset_).mul_(factor_);
}

Scaler Scaler::Select(const std::vector<int64_t>& columns) const {
  Scaler part = *this;
  part.offset_ = Columns(offset_, columns);
  part.factor_ = Columns(factor_, columns);
  return part;
}

void Scaler::Name(const std::string& name, NamedTensors& tensors) const {
  tensors[name + ".offset"] = offset_;
  tensors[name + ".factor"] = factor_;
}

}  // namespace empower
