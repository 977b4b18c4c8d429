#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/data/moments.h"

namespace empower {

// Judges the step from one row to the next against the usual size of a step in each column, to tell
// a reset from motion. A row stands for the step that leaves it.
class StepSizes {
 public:
  using Indices = std::vector<int64_t>;

  // Times the usual size: what motion seldom exceeds, and what it never does.
  static constexpr float kLarge = 3;
  static constexpr float kImpossible = 10;

  // The usual size is a percentile over the rows that are not `marked`. `observations` must outlive
  // this object.
  StepSizes(const Matrix& observations, const std::vector<bool>& marked, int64_t percentile = 95);

  // The columns that usually move, and those of them that take many steps to cross their range.
  const Indices& moving() const { return moving_; }
  const Indices& slow() const { return slow_; }

  // Whether two rows differ in a column by over `factor` times the usual.
  bool Exceeds(int64_t from, int64_t to, int64_t column, float factor) const {
    return std::abs(observations_.Row(to)[column] - observations_.Row(from)[column]) >
           factor * usual_[column];
  }
  // Whether a step does, and is large beside the steps on either side too.
  bool Jumps(int64_t row, int64_t column, float factor) const {
    return Exceeds(row, row + 1, column, factor) &&
           Size(row, column) > kLarge * std::max(Size(row - 1, column), Size(row + 1, column));
  }

  // Whether most of these steps look like any other. False if there are none.
  bool MostlyOrdinary(const Indices& rows) const;
  // Whether most are large.
  bool AreResets(const Indices& rows) const;
  // Whether most pairs of rows are a large step apart, as they are not in a small space.
  bool ResetsWouldShow() const;
  // Whether most of these steps are ordinary although resets would show.
  bool CarryOn(const Indices& rows) const;
  // Whether these impossible steps keep starting from the same places in `columns`, as with a
  // teleport or an angle that wraps around. Resets start from anywhere.
  bool Recur(const Indices& jumps, Indices columns) const;

 private:
  bool AreNear(int64_t from, int64_t to) const;
  // 0 where there is no such step.
  float Size(int64_t row, int64_t column) const;

  const Matrix& observations_;
  std::vector<float> usual_;  // By column.
  Indices moving_;
  Indices slow_;
};

// A quick distance between two rows: the sum over the first columns, each in its deviations.
class RowDistance {
 public:
  // `rows` must outlive this object.
  explicit RowDistance(const Matrix& rows)
      : rows_(rows), weights_(Moments::Of(rows.Thinned(500)).deviation) {
    weights_.resize(std::min<size_t>(weights_.size(), 16));
    for (float& weight : weights_) weight = weight > 0 ? 1 / weight : 0;
  }

  float operator()(int64_t a, int64_t b) const {
    float sum = 0;
    for (const auto [weight, from, to] : std::views::zip(weights_, rows_.Row(a), rows_.Row(b)))
      sum += weight * std::abs(to - from);
    return sum;
  }

 private:
  const Matrix& rows_;
  std::vector<float> weights_;
};

}  // namespace empower
