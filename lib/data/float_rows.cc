#include "lib/data/float_rows.h"

#include <algorithm>

namespace empower {
namespace {

absl::Status NotFinite(int64_t row, size_t column, double value) {
  return Invalid("row ", row, ", column ", column, " is ", value,
                 "; values must be finite and fit float32");
}

}  // namespace

FloatRows::FloatRows(int64_t columns, Gaps gaps, int64_t first_row)
    : matrix_{.columns = columns}, gaps_(gaps), first_row_(first_row), columns_(columns) {}

absl::Status FloatRows::Add(std::span<const double> values) {
  if (std::ssize(matrix_.values) + std::ssize(values) > kMaxValues) {
    return Invalid("there are more than the limit of ", kMaxValues, " values");
  }
  for (; !values.empty(); values = values.subspan(columns_.size())) {
    for (size_t index = 0; Column& column : columns_) {
      const double value = values[index++];
      const auto narrow = static_cast<float>(value);
      if (!std::isfinite(narrow) && (gaps_ == Gaps::kRefused || std::isinf(narrow)))
        return NotFinite(first_row_ + rows(), index - 1, value);
      matrix_.values.push_back(narrow);
      column.low = std::min(column.low, value);
      column.high = std::max(column.high, value);
      column.rounding = std::max(column.rounding, std::abs(value - narrow));
    }
  }
  return absl::OkStatus();
}

absl::Status FloatRows::CheckPrecision() const {
  for (size_t index = 0; index < columns_.size(); ++index) {
    const auto [low, high, rounding] = columns_[index];
    const double range = high - low;
    // Near 0, or within float64's own rounding, such a column is a constant with noise.
    if (std::abs(low) > 1000 && range > 1e-13 * std::abs(low) && rounding > range / 500) {
      return Invalid("column ", index, " varies by only ", range, " around ", low,
                     ", which float32 cannot hold; subtract its offset");
    }
  }
  return absl::OkStatus();
}

}  // namespace empower
