#include "lib/nn/scaler.h"

#include <ATen/ATen.h>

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

void Scaler::FitRange(const Moments& moments) {
  const int64_t columns = offset_.size(1);
  const at::Tensor low = View(moments.low, columns);
  const at::Tensor high = View(moments.high, columns);
  offset_.copy_((low / 2) + (high / 2));
  factor_.copy_((2 / (high - low)).masked_fill_(View(moments.deviation, columns) == 0, 0));
}

at::Tensor Scaler::Unscale(const at::Tensor& scaled) const {
  return offset_ + (scaled / factor_).masked_fill_(factor_ == 0, 0);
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
