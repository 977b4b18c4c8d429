#include "lib/analysis/interval.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/base/statistics.h"

namespace empower {

// With t = √ν tan θ, the density of θ is cos^(ν − 1) θ / B(½, ν / 2). This sums it outwards from 0.
double StudentQuantile(int64_t degrees_of_freedom) {
  const auto nu = static_cast<double>(degrees_of_freedom);
  const double step = 1e-3 / std::sqrt(nu);
  double angle = 0;
  for (double left = 0.475 * std::beta(0.5, nu / 2);; angle += step) {
    const double mass = step * std::pow(std::cos(angle + (step / 2)), nu - 1);
    if (mass >= left) return std::sqrt(nu) * std::tan(angle + (step * left / mass));
    left -= mass;
  }
}

Interval Interval::Of(std::span<const double> values, double least_deviation) {
  const double mean = Mean(values);
  if (values.size() < 2) return {.mean = mean, .margin = std::numeric_limits<double>::infinity()};
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::max(std::sqrt(squares / (count - 1)), least_deviation);
  return {.mean = mean,
          .margin = StudentQuantile(std::ssize(values) - 1) * deviation / std::sqrt(count)};
}

}  // namespace empower
