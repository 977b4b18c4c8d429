#include "lib/base/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <vector>

namespace empower {
namespace {

// Twice the ranks, up to a constant.
std::vector<double> Ranks(std::span<const double> values) {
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

}  // namespace

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double Correlation(std::span<const double> a, std::span<const double> b) {
  const double mean_a = Mean(a);
  const double mean_b = Mean(b);
  double products = 0;
  double squares_a = 0;
  double squares_b = 0;
  for (const auto [x, y] : std::views::zip(a, b)) {
    products += (x - mean_a) * (y - mean_b);
    squares_a += (x - mean_a) * (x - mean_a);
    squares_b += (y - mean_b) * (y - mean_b);
  }
  return products / std::sqrt(squares_a * squares_b);
}

double RankCorrelation(std::span<const double> a, std::span<const double> b) {
  return Correlation(Ranks(a), Ranks(b));
}

}  // namespace empower
