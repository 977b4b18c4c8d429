#include "lib/analysis/interval.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <limits>

#include "lib/base/statistics.h"

namespace empower {

Interval Interval::Of(std::span<const double> values, double least_deviation) {
  const double mean = Mean(values);
  if (values.size() < 2) return {.mean = mean, .margin = std::numeric_limits<double>::infinity()};
  const auto count = static_cast<double>(values.size());
  const double deviation =
      std::max(std::sqrt(boost::math::statistics::sample_variance(values)), least_deviation);
  const double t = quantile(boost::math::students_t(count - 1), 0.975);
  return {.mean = mean, .margin = t * deviation / std::sqrt(count)};
}

}  // namespace empower
