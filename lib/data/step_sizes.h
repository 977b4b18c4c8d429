#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/matrix.h"

namespace empower {

// Judges the step from one row to the next against the usual size of a step in each column, to tell
// a reset from motion. A row stands for the step that leaves it.
class StepSizes {
 public:
  // Learns from the rows that are not `marked`. `observations` must outlive this object.
  StepSizes(const Matrix& observations, const std::vector<bool>& marked);

  // Whether most of these steps look like any other. False if there are none.
  bool MostlyOrdinary(const std::vector<int64_t>& rows) const;
  // From now on looks only at the columns that often jump in these known resets, if there are any.
  // A kick or a tumble is abrupt too, but in other columns.
  void FocusOn(const std::vector<int64_t>& resets);
  // Whether a step is far beyond both the usual and the steps on either side of it.
  bool IsJump(int64_t row) const;
  // Whether these jumps keep starting from the same places, as with a teleport or an angle that
  // wraps around. Resets start from anywhere.
  bool Recur(const std::vector<int64_t>& jumps) const;

 private:
  bool Exceeds(int64_t from, int64_t to, int64_t column, float factor) const;
  // 0 where there is no such step.
  float Size(int64_t row, int64_t column) const;

  const Matrix& observations_;
  std::vector<int64_t> columns_;  // Those that are looked at: at first, all that usually move.
  std::vector<float> usual_;      // The 95th percentile of a step, by column.
};

}  // namespace empower
