#include "lib/data/moments.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace empower {

Moments Moments::Of(const Matrix& rows) {
  constexpr float kRounding = 4 * std::numeric_limits<float>::epsilon();
  // Sums are taken about the first row, so that a large offset costs no precision.
  const std::span<const float> origin = rows.Row(0);
  std::vector<double> sums(rows.columns);
  std::vector<double> squares(rows.columns);
  Moments moments{.low = {origin.begin(), origin.end()}, .high = {origin.begin(), origin.end()}};
  for (int64_t row = 0; row < rows.rows(); ++row) {
    for (size_t column = 0; const float value : rows.Row(row)) {
      moments.low[column] = std::min(moments.low[column], value);
      moments.high[column] = std::max(moments.high[column], value);
      const double offset = double{value} - origin[column];
      sums[column] += offset;
      squares[column++] += offset * offset;
    }
  }
  const auto count = static_cast<double>(rows.rows());
  for (int64_t column = 0; column < rows.columns; ++column) {
    const double mean = sums[column] / count;
    const double variance = std::max((squares[column] / count) - (mean * mean), 0.0);
    moments.mean.push_back(static_cast<float>(origin[column] + mean));
    const bool constant =
        moments.high[column] - moments.low[column] <= kRounding * std::abs(origin[column]);
    moments.deviation.push_back(constant ? 0 : static_cast<float>(std::sqrt(variance)));
  }
  return moments;
}

}  // namespace empower
