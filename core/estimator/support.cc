#include "core/estimator/support.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/estimator/held_out.h"
#include "lib/data/moments.h"

namespace empower {
namespace {

constexpr int64_t kSide = Footprint::kSide;
constexpr size_t kPairedColumns = 12;
constexpr int64_t kNeighbouringColumns = 64;
// The share of held-out states that all footprints together may miss.
constexpr double kMissedShare = 0.003;

// A value beyond the range counts as at its edge.
uint8_t BinOf(const Support& support, std::span<const float> state, int64_t column) {
  const float place =
      (state[column] - support.low[column]) / (support.high[column] - support.low[column]) * kSide;
  return place > 0 ? static_cast<uint8_t>(std::min<float>(place, kSide - 1)) : 0;
}

// Adds the squares next to those that it has.
void Widen(Footprint& footprint) {
  const std::array<uint64_t, kSide> before = footprint.squares;
  for (int64_t x = 0; x < kSide; ++x) {
    const uint64_t near =
        before[std::max<int64_t>(x - 1, 0)] | before[x] | before[std::min(x + 1, kSide - 1)];
    footprint.squares[x] = near | (near << 1) | (near >> 1);
  }
}

bool Has(const Footprint& footprint, uint8_t x, uint8_t y) {
  return ((footprint.squares[x] >> y) & 1) != 0;
}

std::set<std::array<int64_t, 2>> PairsOf(const Moments& moments, std::vector<int64_t> paired) {
  const int64_t size = std::ssize(moments.low);
  std::set<std::array<int64_t, 2>> pairs;
  for (int64_t column = 0; column < std::min(size, kNeighbouringColumns); ++column) {
    pairs.insert({column, std::min(column + 1, size - 1)});
    if (!std::ranges::contains(paired, column)) paired.push_back(column);
  }
  paired.resize(std::min(paired.size(), kPairedColumns));
  for (const int64_t x : paired) {
    for (const int64_t y : paired) {
      if (x < y) pairs.insert({x, y});
    }
  }
  std::erase_if(pairs, [&](const auto& pair) {
    return moments.deviation[pair[0]] == 0 || moments.deviation[pair[1]] == 0;
  });
  return pairs;
}

}  // namespace

Support Support::Of(const Dataset& data, const std::vector<int64_t>& first_columns) {
  const Matrix& states = data.observations;
  const Moments moments = Moments::Of(states);
  Support support{.low = moments.low, .high = moments.high};
  const std::vector<bool> held = HeldOutRows(data);
  std::vector<int64_t> held_rows = AllColumns(states.rows());
  std::erase_if(held_rows, [&](int64_t row) { return !held[row]; });
  if (held_rows.empty()) return support;

  const std::set<std::array<int64_t, 2>> pairs = PairsOf(moments, first_columns);
  const double allowed =
      kMissedShare * static_cast<double>(held_rows.size()) / static_cast<double>(pairs.size());
  std::vector<std::vector<uint8_t>> bins(states.columns);
  const auto bins_of = [&](int64_t column) -> const std::vector<uint8_t>& {
    for (auto row = std::ssize(bins[column]); row < states.rows(); ++row)
      bins[column].push_back(BinOf(support, states.Row(row), column));
    return bins[column];
  };
  for (const std::array<int64_t, 2>& pair : pairs) {
    const std::vector<uint8_t>& x = bins_of(pair[0]);
    const std::vector<uint8_t>& y = bins_of(pair[1]);
    Footprint all{.columns = pair};
    Footprint trained;
    for (int64_t row = 0; row < states.rows(); ++row) {
      all.squares[x[row]] |= uint64_t{1} << y[row];
      if (!held[row]) trained.squares[x[row]] |= uint64_t{1} << y[row];
    }
    const auto missed = [&](int64_t row) { return !Has(trained, x[row], y[row]); };
    for (bool enough = false; !enough;) {
      Widen(all);
      Widen(trained);
      enough = static_cast<double>(std::ranges::count_if(held_rows, missed)) <= allowed;
    }
    if (std::ranges::count(all.squares, ~uint64_t{0}) < kSide) support.footprints.push_back(all);
  }
  return support;
}

bool Support::Contains(std::span<const float> state) const {
  for (size_t column = 0; column < state.size(); ++column) {
    // A constant column is allowed its rounding.
    const float margin =
        (0.1F * (high[column] - low[column])) +
        (1e-6F * (std::abs(high[column]) + (high[column] == low[column] ? 1.0F : 0.0F)));
    if (state[column] < low[column] - margin || state[column] > high[column] + margin) return false;
  }
  return std::ranges::all_of(footprints, [&](const Footprint& footprint) {
    return Has(footprint, BinOf(*this, state, footprint.columns[0]),
               BinOf(*this, state, footprint.columns[1]));
  });
}

}  // namespace empower
