#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/data/dataset.h"

namespace empower {

// The squares of a grid over two columns' ranges that hold data or lie next to some.
struct Footprint {
  static constexpr int64_t kSide = 64;

  std::array<int64_t, 2> columns{};
  std::array<uint64_t, kSide> squares{};  // Bit y of entry x.
};

// Where a model's training data lies.
struct Support {
  std::vector<float> low;  // The range of each column.
  std::vector<float> high;
  std::vector<Footprint> footprints;

  // With footprints for all pairs among the first dozen columns, `first_columns` first, and for
  // neighbouring columns. Each is as sharp as it can be while held-out episodes stay inside it.
  static Support Of(const Dataset& data, const std::vector<int64_t>& first_columns);

  // False if a value is beyond its column's range by a tenth of that, or outside a footprint.
  bool Contains(std::span<const float> state) const;
};

}  // namespace empower
