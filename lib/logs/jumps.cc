#include "lib/logs/jumps.h"

#include <algorithm>

#include "lib/data/moments.h"
#include "lib/logs/step_sizes.h"

namespace empower {
namespace {

using Indices = std::vector<int64_t>;

// The unmarked steps on which at least `least` of the columns jump.
Indices JumpsIn(const Indices& columns, int64_t least, float factor, const StepSizes& sizes,
                const std::vector<bool>& ends) {
  Indices jumps;
  for (int64_t row = 0; row + 1 < std::ssize(ends); ++row) {
    const auto jumps_in = [&](int64_t column) { return sizes.Jumps(row, column, factor); };
    if (!ends[row] && std::ranges::count_if(columns, jumps_in) >= least) jumps.push_back(row);
  }
  return jumps;
}

// The slow columns that jump in most of these resets.
Indices TellingColumns(const Indices& resets, const StepSizes& sizes) {
  Indices columns = sizes.slow();
  std::erase_if(columns, [&](int64_t column) {
    return !Most(resets, [&](int64_t row) { return sizes.Jumps(row, column, StepSizes::kLarge); });
  });
  return columns;
}

// Drops the jumps that land far from where the marked episodes start, if there are enough of those.
void KeepThoseToStarts(const Matrix& states, const Indices& marked, Indices& jumps) {
  if (marked.size() < 5) return;
  Matrix starts{.columns = states.columns};
  for (const int64_t row : marked) starts.Append(states.Row(row + 1));
  const Moments range = Moments::Of(starts);
  std::erase_if(jumps, [&](int64_t row) {
    return std::ranges::any_of(AllColumns(states.columns), [&](int64_t column) {
      const float value = states.Row(row + 1)[column];
      return std::max(range.low[column] - value, value - range.high[column]) >
             range.high[column] - range.low[column];
    });
  });
}

// Whether the clock or the next observations show most resets, and so would show any other.
bool ResetsAreOnRecord(const Log& log, const RowOrder& order, const Ends& ends) {
  return Most(MarkedRows(ends.last), [&](int64_t row) {
    return (log.SameId(row, row + 1) || !order.was_interleaved) &&
           (order.restarts[row] || (log.has_next() && !log.LeadsOn(row)));
  });
}

}  // namespace

absl::StatusOr<std::vector<int64_t>> FindUnmarkedResets(Log& log, const RowOrder& order,
                                                        const Ends& ends,
                                                        const DataOptions& options) {
  const bool judged = options.jumps == "auto";
  if (options.jumps == "keep" ||
      (judged && (options.unbroken || ResetsAreOnRecord(log, order, ends)))) {
    return Indices();
  }
  // Short episodes make over 5% of the steps resets.
  const StepSizes sizes(log.observations, ends.last, /*percentile=*/90);
  Indices marked = MarkedRows(ends.last);
  std::erase_if(marked, [&](int64_t row) { return order.gaps[row]; });
  const bool flagged =
      std::ranges::contains(log.terminals, true) || std::ranges::contains(log.timeouts, true);
  // Ids that take turns may be those of environments.
  const bool unmarked =
      !flagged && (marked.empty() || order.was_interleaved || log.only_files_mark_ends);
  const bool trusted = !unmarked && !marked.empty() && !sizes.CarryOn(marked);
  if (judged && unmarked && log.episodes.empty() && log.rows() >= 1000 &&
      !sizes.ResetsWouldShow()) {
    return Invalid("nothing marks an end, and a reset would not show in such states. Name the",
                   " column that marks them with --ends, or pass --unbroken if there are none");
  }

  // A reset moves most of the state at once; a kick or a collision moves a few columns.
  const float factor = trusted ? StepSizes::kImpossible : StepSizes::kLarge;
  Indices known = marked;
  if (!trusted) {
    known = JumpsIn(sizes.slow(), (std::ssize(sizes.slow()) / 2) + 1, factor, sizes, ends.last);
    if (known.empty()) return Indices();
  }
  const Indices columns = TellingColumns(known, sizes);
  // Two are a place, which may change along one axis alone.
  Indices jumps = JumpsIn(columns, columns.size() == 2 ? 1 : (std::ssize(columns) / 2) + 1, factor,
                          sizes, ends.last);
  if (trusted && judged) KeepThoseToStarts(log.observations, marked, jumps);
  if (jumps.empty()) return jumps;

  const std::string found = absl::StrCat(jumps.size(), " unmarked steps are impossibly large (the",
                                         " first after ", log.Where(jumps[0]), ")");
  if (judged && unmarked) {
    return Invalid(found, ", and nothing marks an end. Name the column that does with --ends, or",
                   " pass --jumps cut if they are resets or --jumps keep if they are not");
  }
  const bool cut = !judged || !trusted || !sizes.Recur(jumps, columns);
  log.judgements.push_back(absl::StrCat(
      found, cut ? ", and were cut as resets; --jumps keep would keep them"
                 : ", and were kept as part of the system; --jumps cut would cut them as resets"));
  return cut ? jumps : Indices();
}

}  // namespace empower
