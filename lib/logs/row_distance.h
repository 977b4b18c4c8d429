#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/data/moments.h"

namespace empower {

// A quick distance between two rows: the sum over the first columns, each in its deviations.
class RowDistance {
 public:
  // `rows` must outlive this object.
  explicit RowDistance(const Matrix& rows)
      : rows_(rows), weights_(Moments::Of(rows.Thinned(500)).deviation) {
    weights_.resize(std::min<size_t>(weights_.size(), 16));
    for (float& weight : weights_) weight = weight > 0 ? 1 / weight : 0;
  }

  float operator()(int64_t a, int64_t b) const {
    float sum = 0;
    for (const auto [weight, from, to] : std::views::zip(weights_, rows_.Row(a), rows_.Row(b)))
      sum += weight * std::abs(to - from);
    return sum;
  }

 private:
  const Matrix& rows_;
  std::vector<float> weights_;
};

}  // namespace empower
