#include "lib/data/moments.h"

#include <algorithm>
#include <cmath>

namespace empower {

Moments Moments::Of(const Matrix& rows) {
  // Sums are taken about the first row, so that a large offset costs no precision.
  const std::span<const float> origin = rows.Row(0);
  std::vector<double> sums(rows.columns);
  std::vector<double> squares(rows.columns);
  for (int64_t row = 0; row < rows.rows(); ++row) {
    for (size_t column = 0; const double value : rows.Row(row)) {
      const double offset = value - origin[column];
      sums[column] += offset;
      squares[column++] += offset * offset;
    }
  }
  Moments moments;
  const auto count = static_cast<double>(rows.rows());
  for (int64_t column = 0; column < rows.columns; ++column) {
    const double mean = sums[column] / count;
    const double variance = std::max((squares[column] / count) - (mean * mean), 0.0);
    moments.mean.push_back(static_cast<float>(origin[column] + mean));
    moments.deviation.push_back(static_cast<float>(std::sqrt(variance)));
  }
  return moments;
}

}  // namespace empower
