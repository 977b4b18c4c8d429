#include "lib/logs/episode_ends.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <set>

#include "lib/base/digest.h"
#include "lib/logs/step_sizes.h"

namespace empower {
namespace {

using Marks = std::vector<bool>;
using Rows = std::vector<int64_t>;

bool Pays(const Log& log, int64_t row) {
  return !log.rewards.empty() && std::abs(log.rewards[row]) > 0;
}

Marks Either(Marks marks, const Marks& more) {
  for (size_t row = 0; row < more.size(); ++row) marks[row] = marks[row] || more[row];
  return marks;
}

// Timeouts, and the terminals that end an episode. D4RL's antmaze sets `terminals` on every row
// near the goal and carries on, and some loggers repeat the flag before the reset.
Marks EndingFlags(Log& log, const Marks& firm) {
  Marks flags = Either(Either(Marks(log.rows()), log.timeouts), log.terminals);
  Rows inner;  // Followed by another terminal.
  Rows outer;
  for (const int64_t row : MarkedRows(log.terminals)) {
    if (!firm[row] && (log.timeouts.empty() || !log.timeouts[row]))
      (log.terminals[row + 1] ? inner : outer).push_back(row);
  }
  if (inner.empty()) return flags;
  const StepSizes sizes(log.observations, Either(flags, firm));
  if (!sizes.CarryOn(inner)) return flags;
  if (sizes.CarryOn(outer)) inner.append_range(outer);
  for (const int64_t row : inner) flags[row] = false;
  log.judgements.push_back(
      absl::StrCat(inner.size(), " terminals are not episode ends, since the motion carries on"));
  return flags;
}

// Whether most marked rows have an episode's first observation as their next, as an environment
// that resets by itself reports it. Among several environments, it need not be the following row.
bool LeadIntoEpisodes(const Log& log, const Marks& marks) {
  if (!log.has_next()) return false;
  absl::flat_hash_set<std::string_view> firsts;
  const Rows rows = MarkedRows(marks);
  for (const int64_t row : rows) firsts.insert(BytesOf(log.observations.Row(row + 1)));
  return Most(rows, [&](int64_t row) {
    return log.LeadsOn(row) ||
           (!log.episodes.empty() && firsts.contains(BytesOf(log.next_observations.Row(row))));
  });
}

// Says how many rows after its mark an episode really ends. A vector environment that resets on
// the next step logs one more row after each flag, and some loggers flag an episode's first row.
// Each piece of evidence gives that number, or nothing if it cannot tell.
struct ShiftEvidence {
  const Log& log;
  const Marks& firm;
  const Marks& marks;
  Rows rows = MarkedRows(marks);

  std::optional<int64_t> OtherColumns() const {
    const auto at = [&](int64_t row) { return firm[row]; };
    if (Most(rows, at)) {
      // Ids and step numbers may be counted from the flags, but next observations are not.
      return log.has_next() && !LeadIntoEpisodes(log, marks) ? std::optional(0) : std::nullopt;
    }
    for (const int64_t shift : {1, -1}) {
      if (Most(MarkedRows(marks, shift), at)) return shift;
    }
    return std::nullopt;
  }

  // A step that only resets pays exactly 0, and the file's first step is none.
  std::optional<int64_t> Rewards() const {
    const auto pays = std::bind_front(Pays, std::cref(log));
    const Rows after = MarkedRows(marks, 1);
    if (after.size() < 2 || !pays(0)) return std::nullopt;
    if (std::ranges::any_of(after, pays)) return std::nullopt;
    return Most(MarkedRows(marks, 2), pays) ? std::optional(1) : std::nullopt;
  }

  // Where all episodes start in one state, as on a grid.
  std::optional<int64_t> FixedStart() const {
    const auto leads_to_start = [&](int64_t row) {
      return std::ranges::equal(log.observations.Row(row + 1), log.observations.Row(0));
    };
    const auto starts_after = [&](int64_t shift) {
      const int64_t starts = std::ranges::count_if(MarkedRows(marks, shift), leads_to_start);
      return 10 * starts >= 9 * std::ssize(rows);
    };
    if (rows.size() < 3) return std::nullopt;
    if (starts_after(0)) return 0;
    return starts_after(1) ? std::optional(1) : std::nullopt;
  }

  std::optional<int64_t> Motion() const {
    Marks near = Either(firm, marks);
    for (const int64_t shift : {1, -1}) {
      for (const int64_t row : MarkedRows(marks, shift)) near[row] = true;
    }
    const StepSizes sizes(log.observations, near);
    for (const int64_t shift : {0, 1, -1}) {
      if (sizes.AreResets(MarkedRows(marks, shift))) return shift;
    }
    return std::nullopt;
  }

  // Under a time limit, an environment's first episode lacks the extra row that all later have.
  std::optional<int64_t> Lengths() const {
    std::array<std::set<int64_t>, 2> lengths;  // Of first and of later episodes.
    for (int64_t before = -1, row = 0; row < log.rows(); ++row) {
      if (marks[row]) lengths[before >= 0 && marks[before] ? 1 : 0].insert(row - before);
      if (marks[row] || firm[row]) before = row;
    }
    if (lengths[0].size() != 1 || lengths[1].size() != 1 || rows.size() < 3) return std::nullopt;
    const int64_t longer = *lengths[1].begin() - *lengths[0].begin();
    return longer == 0 || longer == 1 ? std::optional(longer) : std::nullopt;
  }

  // In order of strength.
  std::optional<int64_t> Shift() const {
    if (rows.empty()) return 0;
    return OtherColumns()
        .or_else([&] { return Rewards(); })
        .or_else([&] { return FixedStart(); })
        .or_else([&] { return Motion(); })
        .or_else([&] { return Lengths(); });
  }
};

// `firm` and the marks, `shift` rows on. Ids or step numbers that were counted from the marks move
// with them, unless they are all that keeps one environment's rows from another's.
Ends Shifted(const Marks& firm, const Marks& marks, int64_t shift, bool was_interleaved) {
  Ends ends{.last = firm, .resets = Marks(firm.size()), .shift = shift};
  const bool counted = Most(MarkedRows(marks), [&](int64_t row) { return firm[row]; });
  for (const int64_t row : MarkedRows(marks)) {
    if (counted && !was_interleaved) ends.last[row] = false;
  }
  for (int64_t row = std::max<int64_t>(-shift, 0); row < std::ssize(marks); ++row) {
    const bool nothing_follows =
        shift > 0 && firm[row] && (!counted || row + 1 == std::ssize(marks));
    if (marks[row] && !nothing_follows) ends.last[row + shift] = ends.resets[row + shift] = true;
  }
  return ends;
}

// Leaves in `ends.resets` only the rows whose next observation is a reset's.
void KeepOwnResets(const Log& log, Ends& ends) {
  if (!LeadIntoEpisodes(log, ends.resets)) {
    ends.resets.assign(log.rows(), false);
    return;
  }
  for (const int64_t row : MarkedRows(ends.last))
    ends.resets[row] = ends.resets[row] || log.LeadsOn(row);
  ends.resets.back() = true;
}

}  // namespace

std::vector<bool> EndsWithoutFlags(const Log& log) {
  Marks ends(log.rows(), true);
  for (int64_t row = 0; row + 1 < log.rows(); ++row) {
    ends[row] = (!log.starts.empty() && log.starts[row + 1]) || !log.SameId(row, row + 1) ||
                (log.has_next() && !log.LeadsOn(row));
  }
  return ends;
}

absl::StatusOr<Ends> FindEnds(Log& log, const RowOrder& order, const DataOptions& options) {
  const Marks firm = Either(EndsWithoutFlags(log), order.restarts);
  const Marks flags = EndingFlags(log, firm);
  const bool judged = options.autoreset == "auto" && !options.unbroken;
  // Ids that take turns may be those of environments, which mark no reset.
  const Marks& marks =
      std::ranges::contains(flags, true) || (order.was_interleaved && judged) ? flags : firm;

  const ShiftEvidence evidence{.log = log, .firm = firm, .marks = marks};
  const std::optional<int64_t> shift =
      judged ? evidence.Shift() : std::optional<int64_t>(options.autoreset == "next-step");
  if (!shift.has_value() && log.has_next() &&
      !Most(MarkedRows(marks, 1), std::bind_front(Pays, std::cref(log)))) {
    return Invalid("at the marked ends, such as ", log.Where(evidence.rows[0]),
                   ", the next observation is the following row's, and no reset shows. Pass",
                   " --autoreset next-step if that row holds the final observation, --autoreset",
                   " same-step if it starts a new episode, or --unbroken if there are no resets");
  }
  Ends ends = Shifted(firm, marks, shift.value_or(0), order.was_interleaved);
  if (ends.shift != 0) {
    log.judgements.push_back(absl::StrCat("the resets come one row ",
                                          ends.shift > 0 ? "after" : "before",
                                          " the marked ends, which were moved there"));
  }
  if (ends.shift > 0 && !log.rewards.empty()) {
    for (const int64_t row : MarkedRows(marks)) log.rewards[row + 1] = std::nanf("");
  }
  KeepOwnResets(log, ends);

  const int64_t gaps =
      std::ranges::count_if(MarkedRows(order.gaps), [&](int64_t row) { return !ends.last[row]; });
  if (gaps > 0) {
    log.judgements.push_back(absl::StrCat("rows are missing in ", gaps, " places, by '",
                                          log.clock.name, "', and episodes were cut there"));
  }
  ends.last = Either(ends.last, order.gaps);
  return ends;
}

}  // namespace empower
