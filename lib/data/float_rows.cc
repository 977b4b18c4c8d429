#include "lib/data/float_rows.h"

#include <algorithm>

namespace empower {

FloatRows::FloatRows(int64_t columns, Gaps gaps, int64_t first_row)
    : matrix_{.columns = columns}, gaps_(gaps), first_row_(first_row), columns_(columns) {}

absl::Status FloatRows::Add(std::span<const double> values) {
  if (std::ssize(matrix_.values) + std::ssize(values) > kMaxValues) {
    return Invalid("there are more than the limit of ", kMaxValues, " values");
  }
  for (size_t index = 0; const double value : values) {
    const auto narrow = static_cast<float>(value);
    if (std::isinf(narrow) || (std::isnan(narrow) && gaps_ == Gaps::kRefused)) {
      return Invalid("row ", first_row_ + rows(), ", column ", index, " is ", value,
                     "; values must be finite and fit float32");
    }
    matrix_.values.push_back(narrow);
    Column& column = columns_[index];
    column.low = std::min(column.low, value);
    column.high = std::max(column.high, value);
    column.rounding = std::max(column.rounding, std::abs(value - narrow));
    if (++index == columns_.size()) index = 0;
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
