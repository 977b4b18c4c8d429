#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"

namespace empower {

inline constexpr int64_t kMaxColumns = 4096;
// The most different actions that count as discrete choices.
inline constexpr int64_t kMaxChoices = 64;
// The most numbers in one array of a dataset: 8 GiB as float32.
inline constexpr int64_t kMaxValues = int64_t{1} << 31;

// Whether NaN may stand for a missing value.
enum class Gaps : bool { kRefused, kAllowed };

// Gathers rows of a file's numbers as float32, refusing what that would spoil.
class FloatRows {
 public:
  // Errors count rows from `first_row`.
  explicit FloatRows(int64_t columns, Gaps gaps = Gaps::kRefused, int64_t first_row = 0);

  void Reserve(int64_t rows) { matrix_.values.reserve(rows * matrix_.columns); }
  // Takes whole rows. A value that is not finite as a float32 is an error.
  absl::Status Add(std::span<const double> values);
  // An error if a column lies so far from 0 that float32 has lost its variation.
  absl::Status CheckPrecision() const;

  int64_t rows() const { return matrix_.rows(); }
  Gaps gaps() const { return gaps_; }
  Matrix Take() { return std::move(matrix_); }

 private:
  struct Column {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double rounding = 0;
  };

  Matrix matrix_;
  Gaps gaps_;
  int64_t first_row_;
  std::vector<Column> columns_;
};

}  // namespace empower
