#include "lib/logs/row_order.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/base/statistics.h"
#include "lib/logs/step_sizes.h"

namespace empower {
namespace {

using Order = std::vector<int64_t>;

constexpr int64_t kMostEnvs = 4096;
constexpr int64_t kSampleRows = 500;

// Sorts rows by where their ids first appear, if the ids take turns.
bool Group(const Log& log, Order& order) {
  if (log.episodes.empty()) return false;
  std::vector<int64_t> ranks(std::ranges::max(log.episodes) + 1, -1);
  int64_t seen = 0;
  int64_t returns = 0;
  for (int64_t previous = -1; const int64_t row : order) {
    const int64_t id = log.episodes[row];
    if (ranks[id] < 0) {
      ranks[id] = seen++;
    } else if (id != previous) {
      ++returns;
    }
    previous = id;
  }
  if (2 * returns <= std::ssize(order) - (seen - 1)) return false;
  std::ranges::stable_sort(order, {}, [&](int64_t row) { return ranks[log.episodes[row]]; });
  return true;
}

// The mean `distance(row, lag)` for each lag from 1, over a sample of rows.
std::vector<double> MeansByLag(const Log& log, const auto& distance) {
  std::vector<double> means(std::min(kMostEnvs, log.rows() / 4));
  const int64_t span = log.rows() - std::ssize(means);
  const int64_t count = std::min(kSampleRows, span);
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t lag = 1; double& mean : means)
      mean += distance(i * span / count, lag++) / static_cast<double>(count);
  }
  return means;
}

// How many environments take turns in a log whose ids do not. Next observations settle that; rows
// that are only nearer to later ones than to their neighbours do not.
absl::StatusOr<int64_t> CountEnvs(const Log& log) {
  if (Order order = AllColumns(log.rows()); log.rows() < 100 || Group(log, order)) return 1;
  if (log.has_next()) {
    const std::vector<double> misses =
        MeansByLag(log, [&](int64_t row, int64_t lag) { return log.LeadsOn(row, lag) ? 0 : 1; });
    const auto best = std::ranges::min_element(misses);
    return *best < 0.5 * misses[0] ? best - misses.begin() + 1 : 1;
  }
  const RowDistance distance(log.observations);
  const std::vector<double> distances =
      MeansByLag(log, [&](int64_t row, int64_t lag) { return distance(row, row + lag); });
  const auto best = std::ranges::min_element(distances);
  const double anywhere = Mean(distances);
  if (*best >= 0.7 * std::min(distances[0], anywhere) || distances[0] < 0.5 * anywhere) return 1;
  const int64_t lag = best - distances.begin() + 1;
  return Invalid("each row is nearer to the one ", lag, " rows on than to the next, as if several",
                 " environments took turns. Pass --envs ", lag, " if they do, or else --envs 1");
}

// Makes a row's turn part of its id.
void LabelTurns(Log& log, int64_t envs) {
  std::vector<int64_t> turns = AllColumns(log.rows());
  for (int64_t& turn : turns) turn %= envs;
  log.DivideEpisodes(turns);
  log.judgements.push_back(absl::StrCat("rows of ", envs, " environments took turns"));
}

// What a log's clock says about two rows, as one follows the other.
class Ticks {
 public:
  explicit Ticks(const Log& log) : log_(log), first_(std::ranges::min(log.clock.values)) {}

  double Between(int64_t a, int64_t b) const { return log_.clock.values[b] - log_.clock.values[a]; }
  bool IsFirst(int64_t row) const { return log_.clock.values[row] == first_; }
  bool IsFlagged(int64_t row) const {
    return (!log_.terminals.empty() && log_.terminals[row]) ||
           (!log_.timeouts.empty() && log_.timeouts[row]);
  }
  bool AtOnce(int64_t a, int64_t b) const { return log_.SameId(a, b) && Between(a, b) == 0; }
  // Two equal episodes of one step are not one that was written twice.
  bool IsCopy(int64_t a, int64_t b) const {
    const auto same = [&](const Matrix& rows) {
      return std::ranges::equal(std::as_bytes(rows.Row(a)), std::as_bytes(rows.Row(b)));
    };
    return AtOnce(a, b) && same(log_.observations) && same(log_.actions) &&
           !(IsFirst(a) && IsFlagged(a));
  }
  // Among the steps on which the clock moves, the share that go back, but not to the start.
  double BackwardShare(const Order& order) const {
    double back = 0;
    double moves = 0;
    for (const auto [a, b] : std::views::pairwise(order)) {
      if (!log_.SameId(a, b) || Between(a, b) == 0) continue;
      ++moves;
      back += Between(a, b) < 0 && !IsFirst(b) ? 1 : 0;
    }
    return back / std::max(moves, 1.0);
  }

 private:
  const Log& log_;
  double first_;
};

// The length of the way through the rows in this order.
double LengthOf(const Log& log, const Order& order) {
  const RowDistance distance(log.observations);
  double length = 0;
  for (const auto [from, to] : std::views::pairwise(order)) length += distance(from, to);
  return length;
}

// Whether the flags mostly lie where a falling clock has run out.
bool CountsDown(const Log& log, const Order& order) {
  const Ticks ticks(log);
  const auto breaks = [&](int64_t a, int64_t b) {
    return !log.SameId(a, b) || ticks.Between(a, b) > 0;
  };
  int64_t votes = 0;
  for (const auto [before, row, after] : std::views::adjacent<3>(order)) {
    if (ticks.IsFlagged(row)) votes += breaks(row, after) && !breaks(before, row) ? 1 : -1;
  }
  return votes > 0;
}

// Replaces `order` with the clock's, if that is another.
absl::Status FollowClock(Log& log, Order& order) {
  constexpr double kMostRestarts = 0.25;
  const Ticks ticks(log);
  const std::string& name = log.clock.name;
  const double backward = ticks.BackwardShare(order);
  // A time that restarts at slightly different values must not be sorted by.
  if (backward <= (log.clock.counts_steps ? 0 : kMostRestarts)) return absl::OkStatus();

  Order other(std::from_range, AllColumns(log.rows()) | std::views::reverse);
  Group(log, other);
  if (backward > kMostRestarts && ticks.BackwardShare(other) < kMostRestarts / 2) {
    if (CountsDown(log, order))
      return Invalid("'", name, "' counts down to the ends; pass --clock none");
    order = other;
    log.judgements.push_back(absl::StrCat("the newest rows came first, by '", name, "'"));
    return absl::OkStatus();
  }
  std::ranges::stable_sort(other, {}, [&](int64_t row) {
    return std::pair(log.episodes.empty() ? 0 : log.episodes[row], log.clock.values[row]);
  });
  const auto clash = std::ranges::adjacent_find(
      other, [&](int64_t a, int64_t b) { return ticks.AtOnce(a, b) && !ticks.IsCopy(a, b); });
  if (LengthOf(log, other) > 1.2 * LengthOf(log, order)) {
    if (backward <= kMostRestarts) return absl::OkStatus();
    return Invalid("'", name,
                   "' is out of order, but sorting by it would break up the motion. If it",
                   " is no clock but, say, a duration, pass --clock none");
  }
  if (clash == other.end()) {
    order = other;
    log.judgements.push_back(
        absl::StrCat("rows were out of order, and were sorted by '", name, "'"));
  } else if (backward > kMostRestarts) {
    return Invalid("rows are out of order by '", name, "', and cannot be sorted, since ",
                   log.Where(clash[1]), " and ", log.Where(clash[0]), " have the same. Add episode",
                   " ids, or pass --clock none if it is no clock");
  }
  return absl::OkStatus();
}

// A coarse time may stand still over different rows. Equal rows are then an agent at rest.
absl::Status DropCopies(Log& log, Order& order) {
  const Ticks ticks(log);
  const auto clash = std::ranges::adjacent_find(order, [&](int64_t a, int64_t b) {
    return ticks.AtOnce(a, b) && !ticks.IsCopy(a, b) && !ticks.IsFirst(a);
  });
  if (clash != order.end()) {
    if (!log.clock.counts_steps) return absl::OkStatus();
    return Invalid(log.Where(clash[0]), " and ", log.Where(clash[1]),
                   " differ, but have the same '", log.clock.name,
                   "'. If environments take turns, add their ids or pass --envs;",
                   " if it is no step number, pass --clock none");
  }
  const auto copies =
      std::ranges::unique(order, [&](int64_t a, int64_t b) { return ticks.IsCopy(a, b); });
  if (!copies.empty()) {
    log.judgements.push_back(absl::StrCat(copies.size(), " rows repeat the one before, with its '",
                                          log.clock.name, "', and were dropped"));
  }
  order.erase(copies.begin(), copies.end());
  return absl::OkStatus();
}

// The most that the clock advances in one step, or infinity if it is too uneven to show a gap.
double LongestStep(const Clock& clock) {
  std::vector<double> advances;
  for (const auto [from, to] : std::views::pairwise(clock.values)) {
    if (to > from) advances.push_back(to - from);
  }
  if (advances.empty()) return HUGE_VAL;
  const auto quartile = advances.begin() + (std::ssize(advances) / 4);
  std::ranges::nth_element(advances, quartile);
  const double stride = *quartile;
  const int64_t even = std::ranges::count_if(advances, [&](double advance) {
    return std::abs(std::remainder(advance / stride, 1)) < 0.3;
  });
  if (10 * even < 9 * std::ssize(advances)) return HUGE_VAL;
  // A time that often advances by two ticks is rounded.
  const int64_t longer =
      std::ranges::count_if(advances, [&](double advance) { return advance > 1.6 * stride; });
  return (!clock.counts_steps && 10 * longer > std::ssize(advances) ? 2.6 : 1.6) * stride;
}

void FindBreaks(Log& log, RowOrder& found) {
  const Ticks ticks(log);
  const double longest = LongestStep(log.clock);
  for (int64_t row = 0; row + 1 < log.rows(); ++row) {
    const double advance = ticks.Between(row, row + 1);
    found.restarts[row] = advance < 0 || (advance == 0 && log.clock.counts_steps);
    // Next observations know better whether a pause lost any rows.
    found.gaps[row] = advance > longest && log.SameId(row, row + 1) && !log.has_next();
  }
}

// Drops a clock that never moves or cannot be read at all.
absl::Status CheckClock(Log& log) {
  const std::vector<double>& values = log.clock.values;
  const auto is_nan = [](double value) { return std::isnan(value); };
  if (const auto gap = std::ranges::find_if(values, is_nan); gap != values.end()) {
    if (!std::ranges::all_of(values, is_nan)) {
      return Invalid(log.Where(gap - values.begin()), " has no number or ISO time for '",
                     log.clock.name, "'; fill it in, or pass --clock none");
    }
    log.judgements.push_back(absl::StrCat(
        "'", log.clock.name, "' has no numbers or ISO times, so the rows keep their order"));
    log.clock = {};
  }
  if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) log.clock = {};
  return absl::OkStatus();
}

}  // namespace

bool GroupInterleaved(Log& log) {
  Order order = AllColumns(log.rows());
  if (!Group(log, order)) return false;
  log.Keep(order);
  return true;
}

absl::StatusOr<RowOrder> OrderRows(Log& log, const DataOptions& options) {
  RETURN_IF_ERROR(CheckClock(log));
  const int64_t given = log.was_stacked ? 1 : options.envs;
  ASSIGN_OR_RETURN(const int64_t envs, given > 0 ? given : CountEnvs(log));
  if (envs > 1) LabelTurns(log, envs);

  Order order = AllColumns(log.rows());
  const bool grouped = Group(log, order);
  if (grouped && envs == 1 && !log.was_stacked)
    log.judgements.emplace_back(
        "rows of different episodes were interleaved, and were grouped by id");
  if (!log.clock.values.empty()) {
    RETURN_IF_ERROR(FollowClock(log, order));
    RETURN_IF_ERROR(DropCopies(log, order));
  }
  if (std::ssize(order) < log.rows() || !std::ranges::is_sorted(order)) log.Keep(order);

  RowOrder found{.was_interleaved = grouped,
                 .restarts = std::vector<bool>(log.rows()),
                 .gaps = std::vector<bool>(log.rows())};
  if (!log.clock.values.empty()) FindBreaks(log, found);
  return found;
}

}  // namespace empower
