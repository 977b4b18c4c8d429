#include "lib/logs/plausibility.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "lib/logs/roles.h"

namespace empower {
namespace {

// Rows of nines, and the limits of integer and float types.
bool IsCode(float value) {
  static constexpr std::array<float, 14> kCodes = {999,     999.9F,    9999,    9999.9F, 99'999,
                                                   999'999, 9'999'999, 32'767,  32'768,  65'535,
                                                   0x1p31F, 0x1p32F,   0x1p63F, 0x1p64F};
  const float size = std::abs(value);
  return size >= kCodes[0] && (size >= 1e30F || std::ranges::contains(kCodes, size));
}

// A column's two least and two greatest different values, leaving out codes.
struct Extremes {
  std::array<float, 2> low{HUGE_VALF, HUGE_VALF};
  std::array<float, 2> high{-HUGE_VALF, -HUGE_VALF};
  bool has_codes = false;

  void Add(float value) {
    if (value >= low[1] && value <= high[1]) return;
    if (IsCode(value)) {
      has_codes = true;
      return;
    }
    if (value < low[1] && value != low[0]) low = {std::min(value, low[0]), std::max(value, low[0])};
    if (value > high[1] && value != high[0])
      high = {std::max(value, high[0]), std::min(value, high[0])};
  }

  // Whether `value`, of this column, lies far beyond all others.
  bool IsStray(float value) const {
    constexpr float kCodeRanges = 2;
    constexpr float kStrayRanges = 1000;
    if (value > low[0] && value < high[0]) return false;
    // Heavy tails and switches of two or three values are real.
    if (!IsCode(value)) {
      const bool varied = low[1] < high[1];
      return varied && (value - high[1] > kStrayRanges * (high[1] - low[0]) ||
                        low[1] - value > kStrayRanges * (high[0] - low[1]));
    }
    const float range = high[0] - low[0];
    return range > 0 && std::max(value - high[0], low[0] - value) > kCodeRanges * range;
  }
};

// Looks only at the rows that are `used`.
absl::Status CheckCells(const Log& log, const Matrix& matrix, std::string_view what,
                        const std::vector<std::string>& names, const auto& used) {
  auto rows = std::views::iota(int64_t{0}, matrix.rows()) | std::views::filter(used);
  std::vector<Extremes> columns(matrix.columns);
  for (const int64_t row : rows) {
    for (auto [column, value] : std::views::zip(columns, matrix.Row(row))) column.Add(value);
  }
  if (std::ranges::none_of(columns, [](const Extremes& column) {
        return column.has_codes || column.IsStray(column.low[0]) || column.IsStray(column.high[0]);
      })) {
    return absl::OkStatus();
  }
  for (const int64_t row : rows) {
    for (const auto [i, value] : std::views::enumerate(matrix.Row(row))) {
      if (!columns[i].IsStray(value)) continue;
      return Invalid(what, ": ", log.Where(row), ", column ",
                     names.empty() ? absl::StrCat(i) : "'" + names[i] + "'", " is ",
                     absl::StrFormat("%.10g", value), ", far from the rest of its column. If that",
                     " stands for a missing reading, fill it in or remove its episode; if it is",
                     " real, clip it");
    }
  }
  return absl::OkStatus();
}

// Whether a column is 1 on just the episodes' last rows, or on just the others.
bool MarksEnds(const Dataset& data, int64_t column) {
  const float mark = data.observations.Row(data.episode_ends[0] - 1)[column];
  if (mark != 0 && mark != 1) return false;
  for (int64_t row = 0; const int64_t end : data.episode_ends) {
    // The last episode may be unfinished.
    for (; row < std::min(end, data.observations.rows() - 1); ++row) {
      if (data.observations.Row(row)[column] != (row + 1 == end ? mark : 1 - mark)) return false;
    }
  }
  return true;
}

}  // namespace

absl::Status CheckValues(const Log& log) {
  const auto all = [](int64_t /*row*/) { return true; };
  RETURN_IF_ERROR(CheckCells(log, log.observations, "observations", log.observation_names, all));
  return CheckCells(log, log.next_observations, "next observations", {}, all);
}

absl::Status CheckActions(const Log& log, const std::vector<bool>& ends) {
  const auto used = [&](int64_t row) { return !ends[row] || log.has_next(); };
  return CheckCells(log, log.actions, "actions", {}, used);
}

absl::Status CheckMakesSense(const Dataset& data, const DataOptions& options) {
  const std::vector<int64_t> steps = data.TransitionRows();
  if (std::ranges::all_of(steps, [&](int64_t row) {
        return std::ranges::equal(data.observations.Row(row), data.observations.Row(row + 1));
      })) {
    return Invalid("nothing moves: every step ends in the observation that it began with. Check",
                   " --observations, and that the logger copies each one");
  }
  const int64_t episodes = std::ssize(data.episode_ends);
  if (episodes >= 100 && 10 * std::ssize(steps) <= 11 * episodes) {
    return Invalid("the ", episodes, " episodes have only ", steps.size(), " steps between them,",
                   " which shows no futures. Shuffled rows need episode ids and step numbers; a",
                   " column that is 0 at the ends needs --ends NAME=0");
  }
  if (!options.observations.empty() || episodes < 3) return absl::OkStatus();
  for (const auto [column, name] : std::views::enumerate(data.observation_names)) {
    if (RoleOfColumn(name) != Role::kUnknown || !MarksEnds(data, column)) continue;
    const float mark = data.observations.Row(data.episode_ends[0] - 1)[column];
    return Invalid("'", name, "' marks just the episodes' ends. Pass --ends ", name, "=", mark,
                   ", or list it in --observations if it is part of the state");
  }
  return absl::OkStatus();
}

}  // namespace empower
