#include "lib/data/dataset.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/base/digest.h"
#include "lib/data/float_rows.h"

namespace empower {

std::vector<int64_t> Dataset::TransitionRows() const {
  std::vector<int64_t> rows;
  rows.reserve(observations.rows());
  int64_t row = 0;
  for (const int64_t end : episode_ends) {
    for (; row + 1 < end; ++row) rows.push_back(row);
    row = end;
  }
  return rows;
}

Matrix DistinctRows(const Matrix& rows, int64_t most) {
  const auto before = [&](int64_t a, int64_t b) {
    return std::ranges::lexicographical_compare(rows.Row(a), rows.Row(b));
  };
  std::set<int64_t, decltype(before)> different(before);
  Matrix distinct{.columns = rows.columns};
  for (int64_t row = 0; row < rows.rows(); ++row) {
    different.insert(row);
    if (std::ssize(different) > most) return distinct;
  }
  for (const int64_t row : different) distinct.Append(rows.Row(row));
  return distinct;
}

Matrix Dataset::Choices() const { return DistinctRows(actions, kMaxChoices); }

std::string Dataset::Id() const {
  return Digest({BytesOf(observations.values), BytesOf(actions.values), BytesOf(episode_ends)});
}

void Dataset::ReplaceUnusedActions() {
  int64_t source = 0;
  while (episode_ends[source] == source + 1) ++source;  // Past episodes of one row.
  for (int64_t first = 0; const int64_t end : episode_ends) {
    if (end - first > 1) source = end - 2;
    std::ranges::copy(actions.Row(source), actions.values.begin() + ((end - 1) * actions.columns));
    first = end;
  }
}

absl::Status Dataset::CheckUnitActions() const {
  // Leaves room for the rounding of actions that were clipped in another precision.
  const auto bad =
      std::ranges::find_if(actions.values, [](float a) { return std::abs(a) > 1.001F; });
  if (bad == actions.values.end()) return absl::OkStatus();
  return Invalid("actions: row ", (bad - actions.values.begin()) / actions.columns, " holds ", *bad,
                 ", but the environment's actions lie in [-1, 1]");
}

absl::Status CheckShape(int64_t observation_size, int64_t action_size,
                        const std::vector<int64_t>& columns) {
  if (std::min(observation_size, action_size) < 1 ||
      std::max(observation_size, action_size) > kMaxColumns) {
    return Invalid("observations have ", observation_size, " values and actions ", action_size,
                   "; each must have from 1 to ", kMaxColumns);
  }
  if (std::ssize(columns) > observation_size)
    return Invalid("more columns than an observation has");
  for (const int64_t column : columns) {
    if (column < 0 || column >= observation_size) {
      return Invalid("there is no column ", column, " in an observation of ", observation_size);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSomeAreKnown(std::string_view model, int64_t unknown, int64_t states) {
  const int64_t percent = 100 * unknown / states;
  if (percent <= 95) return absl::OkStatus();
  return Invalid(model, " was trained on other data: ", percent,
                 "% of the dataset's states are out of its distribution");
}

}  // namespace empower
