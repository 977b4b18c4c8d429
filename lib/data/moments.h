#pragma once

#include <vector>

#include "lib/base/matrix.h"

namespace empower {

// Each column's mean, standard deviation and range.
struct Moments {
  std::vector<float> mean;
  std::vector<float> deviation;  // Exactly 0 for a column that is constant but for rounding.
  std::vector<float> low;
  std::vector<float> high;

  // Needs at least one row.
  static Moments Of(const Matrix& rows);
};

}  // namespace empower
