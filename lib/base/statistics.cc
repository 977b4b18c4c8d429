#include "lib/base/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace empower {
namespace {

// Ranks, doubled and centred on zero.
std::vector<double> CentredRanks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto ties = std::ranges::equal_range(sorted, value);
    ranks.push_back(
        static_cast<double>((ties.begin() - sorted.begin()) - (sorted.end() - ties.end())));
  }
  return ranks;
}

double Dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double RankCorrelation(std::span<const double> a, std::span<const double> b) {
  const std::vector<double> x = CentredRanks(a);
  const std::vector<double> y = CentredRanks(b);
  return Dot(x, y) / std::sqrt(Dot(x, x) * Dot(y, y));
}

}  // namespace empower
