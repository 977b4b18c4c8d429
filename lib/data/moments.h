#pragma once

#include <vector>

#include "lib/base/matrix.h"

namespace empower {

// Each column's mean and standard deviation.
struct Moments {
  std::vector<float> mean;
  std::vector<float> deviation;  // Exactly 0 for a constant column.

  // Needs at least one row.
  static Moments Of(const Matrix& rows);
};

}  // namespace empower
