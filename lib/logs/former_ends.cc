#include "lib/logs/former_ends.h"

#include <algorithm>

#include "lib/logs/episode_ends.h"
#include "lib/logs/row_order.h"
#include "lib/logs/step_sizes.h"

namespace empower {
namespace {

void AddTerminals(const Log& log, std::vector<bool>& ends) {
  std::vector<int64_t> inner;  // Followed by another flag.
  std::vector<int64_t> outer;
  std::vector<bool> marked = ends;
  for (const int64_t row : MarkedRows(log.terminals)) {
    if (!ends[row]) (log.terminals[row + 1] ? inner : outer).push_back(row);
    marked[row] = true;
  }
  const StepSizes sizes(log.observations, marked);
  const bool in_runs = sizes.MostlyOrdinary(inner);
  const bool carry_on = in_runs && sizes.MostlyOrdinary(outer);
  for (const int64_t row : inner) ends[row] = !in_runs;
  for (const int64_t row : outer) ends[row] = !carry_on;
}

int64_t AlignWithResets(const Log& log, std::vector<bool>& ends) {
  std::vector<bool> near = ends;
  for (const int64_t shift : {1, -1}) {
    for (const int64_t row : MarkedRows(ends, shift)) near[row] = true;
  }
  const StepSizes sizes(log.observations, near);
  if (!sizes.MostlyOrdinary(MarkedRows(ends))) return 0;
  for (const int64_t shift : {1, -1}) {
    const std::vector<int64_t> resets = MarkedRows(ends, shift);
    if (!sizes.AreResets(resets)) continue;
    std::fill(ends.begin(), ends.end() - 1, false);
    for (const int64_t row : resets) ends[row] = true;
    return shift;
  }
  return 0;
}

bool AreEvenlySpaced(const std::vector<int64_t>& last_rows) {
  for (int64_t episodes = 1; const int64_t row : last_rows) {
    if (row + 1 != episodes++ * (last_rows.front() + 1)) return false;
  }
  return !last_rows.empty();
}

}  // namespace

Ends FormerEnds(Log& log) {
  GroupInterleaved(log);
  Ends ends{.last = EndsWithoutFlags(log), .resets = std::vector<bool>(log.rows())};
  for (const int64_t row : MarkedRows(log.timeouts)) ends.last[row] = true;
  AddTerminals(log, ends.last);
  ends.shift = AlignWithResets(log, ends.last);
  if (!log.has_next()) return ends;
  const std::vector<int64_t> marked = MarkedRows(ends.last);
  for (const int64_t row : marked) ends.resets[row] = log.LeadsOn(row);
  ends.resets.back() = 2 * std::ranges::count(ends.resets, true) > std::ssize(marked);
  return ends;
}

void CutFormerJumps(const Log& log, std::string_view policy, std::vector<bool>& ends) {
  const StepSizes sizes(log.observations, ends);
  const std::vector<int64_t> marked = MarkedRows(ends);
  const bool misplaced = sizes.MostlyOrdinary(marked);
  if (policy == "auto" && log.from_simulator && AreEvenlySpaced(marked) && !misplaced) return;
  std::vector<int64_t> columns = sizes.moving();
  std::erase_if(columns, [&](int64_t column) {
    return 3 * std::ranges::count_if(marked,
                                     [&](int64_t row) {
                                       return sizes.Exceeds(row, row + 1, column,
                                                            StepSizes::kImpossible);
                                     }) <=
           std::ssize(marked);
  });
  if (columns.empty()) columns = sizes.moving();
  std::vector<int64_t> jumps;
  for (int64_t row = 0; row + 1 < std::ssize(ends); ++row) {
    const auto jumps_in = [&](int64_t i) { return sizes.Jumps(row, i, StepSizes::kImpossible); };
    if (!ends[row] && std::ranges::any_of(columns, jumps_in)) jumps.push_back(row);
  }
  const bool cut = policy == "auto" ? misplaced || !sizes.Recur(jumps, columns) : policy == "cut";
  for (const int64_t row : jumps) ends[row] = cut;
}

}  // namespace empower
