#include "lib/logs/log.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include <cmath>
#include <utility>

#include "lib/logs/labels.h"

namespace empower {
namespace {

void Pick(const std::vector<int64_t>& order, Matrix& matrix) {
  if (matrix.rows() == 0) return;
  const Matrix before = std::exchange(matrix, {.columns = matrix.columns});
  matrix.values.reserve(order.size() * matrix.columns);
  for (const int64_t row : order) matrix.Append(before.Row(row));
}

}  // namespace

std::string Log::Where(int64_t row) const {
  return absl::StrCat(has_lines ? "line " : "row ", places[row],
                      files.empty() ? "" : " of " + file_names[files[row]]);
}

void Log::DivideEpisodes(const std::vector<int64_t>& parts) {
  Labels<std::pair<int64_t, int64_t>> labels;
  for (size_t row = 0; row < parts.size(); ++row)
    labels.Add({parts[row], episodes.empty() ? 0 : episodes[row]});
  episodes = labels.Take();
}

void Log::NoteLeftOut(const std::vector<std::string>& names) {
  if (!names.empty())
    judgements.push_back("left out, as images or not vectors of numbers: " +
                         absl::StrJoin(names, ", "));
}

bool Log::LeadsOn(int64_t row, int64_t lag) const {
  return row + lag < rows() &&
         std::ranges::equal(
             next_observations.Row(row), observations.Row(row + lag),
             [](float a, float b) { return std::abs(a - b) <= 2e-7F * std::abs(a); });
}

void Log::Keep(const std::vector<int64_t>& order) {
  [&](auto&... members) { (Pick(order, members), ...); }(
      observations, actions, next_observations, terminals, timeouts, starts, episodes, clock.values,
      rewards, successes, masks, places, files);
}

std::vector<int64_t> MarkedRows(const std::vector<bool>& marks, int64_t shift) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row + 1 < std::ssize(marks); ++row) {
    if (marks[row] && row + shift >= 0 && row + shift + 1 < std::ssize(marks))
      rows.push_back(row + shift);
  }
  return rows;
}

absl::StatusOr<EndMark> EndMark::Parse(const std::string& text) {
  const size_t sign = text.rfind('=');
  EndMark mark{.name = text.substr(0, sign)};
  if (sign == std::string::npos || absl::SimpleAtod(text.substr(sign + 1), &mark.value))
    return mark;
  return Invalid("--ends is '", text, "'; expected NAME or NAME=NUMBER");
}

Matrix SelectColumns(const Matrix& matrix, const std::vector<int64_t>& columns) {
  Matrix selected{.columns = std::ssize(columns)};
  selected.values.reserve(matrix.rows() * columns.size());
  for (int64_t row = 0; row < matrix.rows(); ++row) {
    for (const int64_t column : columns) selected.values.push_back(matrix.Row(row)[column]);
  }
  return selected;
}

}  // namespace empower
