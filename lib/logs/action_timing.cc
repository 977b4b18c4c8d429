#include "lib/logs/action_timing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "lib/base/statistics.h"

namespace empower {
namespace {

// Whether every episode starts with zeros or a gap for an action, beyond what chance explains.
bool StartsWithPlaceholders(const Log& log, const std::vector<bool>& ends) {
  double episodes = 0;
  double others = 1;
  for (int64_t row = 0; row < log.rows(); ++row) {
    const bool empty =
        std::ranges::none_of(log.actions.Row(row), [](float a) { return std::abs(a) > 0; });
    if (row > 0 && !ends[row - 1]) {
      others += empty ? 1 : 0;
    } else if (empty) {
      ++episodes;
    } else {
      return false;
    }
  }
  return std::pow(others / (1 + static_cast<double>(log.rows()) - episodes), episodes) < 1e-4;
}

// The greatest share of any column's motion that one column of the action `lag` rows on explains.
double Explained(const Log& log, const std::vector<int64_t>& rows, int64_t lag) {
  constexpr int64_t kMostColumns = 64;
  std::vector<std::vector<double>> actions(std::min(log.actions.columns, kMostColumns));
  for (int64_t column = 0; std::vector<double>& values : actions) {
    for (const int64_t row : rows) values.push_back(log.actions.Row(row + lag)[column]);
    ++column;
  }
  double most = 0;
  for (int64_t column = 0; column < std::min(log.observations.columns, kMostColumns); ++column) {
    std::vector<double> motion;
    motion.reserve(rows.size());
    for (const int64_t row : rows)
      motion.push_back(log.observations.Row(row + 1)[column] - log.observations.Row(row)[column]);
    for (const std::vector<double>& values : actions)
      most = std::fmax(most, std::pow(Correlation(motion, values), 2));
  }
  return most;
}

// 0 if a row's own action explains its step far better than the following row's, and 1 if it is the
// other way round.
std::optional<int64_t> LagOfActions(const Log& log, const std::vector<bool>& ends) {
  std::vector<int64_t> rows;
  for (int64_t row = 1; row + 1 < log.rows(); row += 1 + (log.rows() / 4000)) {
    if (!ends[row - 1] && !ends[row] && !ends[row + 1]) rows.push_back(row);
  }
  if (rows.size() < 100) return std::nullopt;
  const std::array explained = {Explained(log, rows, 0), Explained(log, rows, 1)};
  for (const int64_t lag : {0, 1}) {
    if (explained[lag] > std::max(0.2, 3 * explained[1 - lag])) return lag;
  }
  return std::nullopt;
}

}  // namespace

absl::Status AlignActions(Log& log, const std::vector<bool>& ends, std::string_view logged) {
  if (logged == "next" || (logged == "auto" && log.has_next())) return absl::OkStatus();
  if (log.has_next())
    return Invalid("--logged-action previous cannot apply to rows with next observations");
  if (logged == "auto") {
    const std::optional<int64_t> lag = LagOfActions(log, ends);
    const bool later = lag == 1;
    const bool placeholders = lag != 0 && StartsWithPlaceholders(log, ends);
    if (!placeholders && !later) return absl::OkStatus();
    if (placeholders != later) {
      return Invalid(
          later ? "each step follows the action in the row after it, not the one in its own"
                : "each episode's first action is 0 or missing",
          ". If a row holds the action that led to it, pass --logged-action previous; if it holds",
          " the one taken there, --logged-action next. Rows that come newest first need --clock",
          ", and a countdown --clock none");
    }
    log.judgements.emplace_back("each row held the action that led to it, which was moved back");
  }
  std::ranges::shift_left(log.actions.values, log.actions.columns);
  for (int64_t row = 0; row < log.rows(); ++row) {
    if (ends[row])
      std::fill_n(&log.actions.values[row * log.actions.columns], log.actions.columns, NAN);
  }
  return absl::OkStatus();
}

}  // namespace empower
