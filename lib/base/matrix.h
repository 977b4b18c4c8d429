#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <vector>

namespace empower {

inline void Append(std::vector<float>& values, std::span<const float> more) {
  values.append_range(more);
}

// Rows of float32, one after another: how numbers travel where LibTorch is not needed.
struct Matrix {
  int64_t columns = 1;
  std::vector<float> values;

  int64_t rows() const { return std::ssize(values) / columns; }
  std::span<const float> Row(int64_t row) const { return Rows(row, 1); }
  std::span<const float> Rows(int64_t first, int64_t count) const {
    return std::span(values).subspan(first * columns, count * columns);
  }
  Matrix Slice(int64_t first, int64_t count) const {
    const std::span<const float> part = Rows(first, count);
    return {.columns = columns, .values = {part.begin(), part.end()}};
  }
  // At most `limit` rows, evenly spread.
  Matrix Thinned(int64_t limit) const {
    const int64_t count = std::min(limit, rows());
    Matrix sample{.columns = columns};
    for (int64_t i = 0; i < count; ++i) sample.Append(Row(i * rows() / count));
    return sample;
  }
  // Adds whole rows at the end.
  void Append(std::span<const float> more) { empower::Append(values, more); }

  bool operator==(const Matrix&) const = default;
};

// 0, 1, ..., count − 1.
inline std::vector<int64_t> AllColumns(int64_t count) {
  std::vector<int64_t> columns(count);
  std::ranges::iota(columns, 0);
  return columns;
}

}  // namespace empower
