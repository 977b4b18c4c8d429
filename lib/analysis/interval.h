#pragma once

#include <span>

namespace empower {

// A mean with its 95% confidence interval, which is infinite for a single value.
struct Interval {
  // The values' deviation is taken to be at least `least_deviation`.
  static Interval Of(std::span<const double> values, double least_deviation = 0);

  bool Contains(double value) const { return value >= mean - margin && value <= mean + margin; }

  double mean = 0;
  double margin = 0;
};

}  // namespace empower
