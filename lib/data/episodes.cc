#include "lib/data/episodes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/data/dead_ends.h"
#include "lib/data/step_sizes.h"

namespace empower {
namespace {

// Steps of several environments, logged side by side, are put one episode after another. An id
// that merely returns later, as when two logs are joined, starts a new episode.
void GroupInterleaved(Log& log) {
  const std::vector<int64_t>& ids = log.episodes;
  int64_t returns = 0;
  int64_t newest = 0;
  for (size_t row = 1; row < ids.size(); ++row) {
    returns += ids[row] != ids[row - 1] && ids[row] <= newest ? 1 : 0;
    newest = std::max(newest, ids[row]);
  }
  if (2 * returns <= std::ssize(ids) - newest) return;

  std::vector<int64_t> order = AllColumns(std::ssize(ids));
  std::ranges::stable_sort(order, {}, [&](int64_t row) { return ids[row]; });
  for (Matrix* matrix : {&log.observations, &log.actions, &log.next_observations}) {
    if (matrix->rows() == 0) continue;
    const Matrix before = std::exchange(*matrix, {.columns = matrix->columns});
    for (const int64_t row : order) matrix->Append(before.Row(row));
  }
  const auto reorder = [&](auto* values) {
    const auto before = *values;
    for (size_t row = 0; row < before.size(); ++row) (*values)[row] = before[order[row]];
  };
  std::ranges::for_each(std::array{&log.terminals, &log.timeouts, &log.starts}, reorder);
  std::ranges::for_each(std::array{&log.rewards, &log.successes}, reorder);
  std::ranges::sort(log.episodes);
  log.judgements.emplace_back(
      "rows of different episodes were interleaved, and were grouped by id");
}

// Whether a row's next observation is the following row's observation.
bool LeadsOn(const Log& log, int64_t row) {
  return row + 1 < log.observations.rows() &&
         std::ranges::equal(
             log.next_observations.Row(row), log.observations.Row(row + 1),
             [](float a, float b) { return std::abs(a - b) <= 2e-7F * std::abs(a); });
}

// The rows that end an episode by anything but `terminals`.
std::vector<bool> CertainEnds(const Log& log) {
  std::vector<bool> ends = log.timeouts;
  ends.resize(log.observations.rows());
  ends.back() = true;
  for (size_t row = 0; row + 1 < ends.size(); ++row) {
    if ((!log.starts.empty() && log.starts[row + 1]) ||
        (!log.episodes.empty() && log.episodes[row] != log.episodes[row + 1]) ||
        (log.next_observations.rows() > 0 && !LeadsOn(log, static_cast<int64_t>(row)))) {
      ends[row] = true;
    }
  }
  return ends;
}

// D4RL's antmaze sets `terminals` on every row near the goal, and carries on. So where flags come
// in runs, they count only if the agent really starts afresh.
void AddTerminals(Log& log, std::vector<bool>& ends) {
  std::vector<int64_t> inner;  // Followed by another flag.
  std::vector<int64_t> outer;
  std::vector<bool> marked = ends;
  for (int64_t row = 0; row < std::ssize(log.terminals); ++row) {
    if (!log.terminals[row] || ends[row]) continue;
    (log.terminals[row + 1] ? inner : outer).push_back(row);
    marked[row] = true;
  }
  const StepSizes sizes(log.observations, marked);
  const bool in_runs = sizes.MostlyOrdinary(inner);
  const bool carry_on = in_runs && sizes.MostlyOrdinary(outer);
  for (const int64_t row : inner) ends[row] = !in_runs;
  for (const int64_t row : outer) ends[row] = !carry_on;
  if (in_runs) {
    log.judgements.push_back(
        absl::StrCat(inner.size() + (carry_on ? outer.size() : 0),
                     " terminals are not episode ends, since the motion carries on"));
  }
}

// The ends that a step leaves from, which is all but the file's last row, moved by `shift`.
std::vector<int64_t> MarkedRows(const std::vector<bool>& ends, int64_t shift = 0) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row + 1 < std::ssize(ends); ++row) {
    if (ends[row] && row + shift >= 0 && row + shift + 1 < std::ssize(ends))
      rows.push_back(row + shift);
  }
  return rows;
}

// A vector environment that resets on the next step logs one more row after each flag, and some
// loggers flag an episode's first row. Either way the resets lie one row from their marks.
// Returns how far the ends were moved.
int64_t AlignWithResets(Log& log, std::vector<bool>& ends) {
  std::vector<bool> near = ends;
  for (const int64_t shift : {1, -1}) {
    for (const int64_t row : MarkedRows(ends, shift)) near[row] = true;
  }
  const StepSizes sizes(log.observations, near);
  if (!sizes.MostlyOrdinary(MarkedRows(ends))) return 0;
  for (const int64_t shift : {1, -1}) {
    const std::vector<int64_t> resets = MarkedRows(ends, shift);
    if (resets.empty() || sizes.MostlyOrdinary(resets)) continue;
    std::fill(ends.begin(), ends.end() - 1, false);
    for (const int64_t row : resets) ends[row] = true;
    log.judgements.push_back(absl::StrCat("the resets come one row ",
                                          shift > 0 ? "after" : "before",
                                          " the marked ends, which were moved there"));
    return shift;
  }
  return 0;
}

// An action may be missing only where it has no recorded result.
absl::Status CheckActions(const Log& log, const std::vector<bool>& ends) {
  for (int64_t row = 0; row < log.actions.rows(); ++row) {
    if ((!ends[row] || log.next_observations.rows() > 0) &&
        std::ranges::any_of(log.actions.Row(row), [](float a) { return std::isnan(a); })) {
      return Invalid("actions: row ", row, " is nan or blank, which only an episode's last may be");
    }
  }
  return absl::OkStatus();
}

// Gives each episode the row of its last next observation, unless that is the first of the next
// episode, as an environment that resets by itself reports it.
void AddFinalRows(Log& log, std::vector<bool>& ends) {
  Matrix observations{.columns = log.observations.columns};
  Matrix actions{.columns = log.actions.columns};
  std::vector<bool> new_ends;
  // The file's last row has no following one to compare with, so it goes as most ends do.
  const std::vector<int64_t> marked = MarkedRows(ends);
  const bool self_resetting =
      2 * std::ranges::count_if(marked, [&](int64_t row) { return LeadsOn(log, row); }) >
      std::ssize(marked);
  for (int64_t row = 0; row < log.observations.rows(); ++row) {
    observations.Append(log.observations.Row(row));
    actions.Append(log.actions.Row(row));
    if (ends[row] && !(row + 1 == std::ssize(ends) ? self_resetting : LeadsOn(log, row))) {
      observations.Append(log.next_observations.Row(row));
      actions.Append(log.actions.Row(row));
      new_ends.push_back(false);
    }
    new_ends.push_back(ends[row]);
  }
  log.observations = std::move(observations);
  log.actions = std::move(actions);
  ends = std::move(new_ends);
}

// Whether the episodes that end at these rows all have one length.
bool AreEvenlySpaced(const std::vector<int64_t>& last_rows) {
  for (int64_t episodes = 1; const int64_t row : last_rows) {
    if (row + 1 != episodes++ * (last_rows.front() + 1)) return false;
  }
  return !last_rows.empty();
}

void HandleJumps(Log& log, std::string_view policy, std::vector<bool>& ends) {
  StepSizes sizes(log.observations, ends);
  const std::vector<int64_t> marked = MarkedRows(ends);
  // Marks after which nothing happens are in the wrong places, and say nothing about resets.
  const bool misplaced = sizes.MostlyOrdinary(marked);
  if (policy == "auto" && log.from_simulator && AreEvenlySpaced(marked) && !misplaced) return;
  sizes.FocusOn(marked);
  std::vector<int64_t> jumps;
  for (int64_t row = 0; row + 1 < std::ssize(ends); ++row) {
    if (!ends[row] && sizes.IsJump(row)) jumps.push_back(row);
  }
  if (jumps.empty()) return;
  const bool cut = policy == "auto" ? misplaced || !sizes.Recur(jumps) : policy == "cut";
  const auto episode = std::count(ends.begin(), ends.begin() + jumps[0], true);
  for (const int64_t row : jumps) ends[row] = cut;
  log.judgements.push_back(
      absl::StrCat(jumps.size(), " unmarked steps are impossibly large (the first in episode ",
                   episode, "), and ",
                   cut ? "were cut as resets; --jumps keep would keep them"
                       : "were kept as part of the system; --jumps cut would cut them as resets"));
}

// One past each of the `ends`.
std::vector<int64_t> EpisodeEnds(const std::vector<bool>& ends) {
  std::vector<int64_t> rows = MarkedRows(ends);
  rows.push_back(std::ssize(ends) - 1);
  for (int64_t& row : rows) ++row;
  return rows;
}

}  // namespace

absl::StatusOr<Dataset> SortIntoEpisodes(Log log, const DataOptions& options) {
  if (log.observations.rows() == 0) return Invalid("there are no rows");
  const bool has_next = log.next_observations.rows() > 0;
  if (has_next && log.next_observations.columns != log.observations.columns) {
    return Invalid("next observations have ", log.next_observations.columns,
                   " columns, but observations have ", log.observations.columns);
  }
  if (!has_next && log.terminals.empty() && log.timeouts.empty() && log.starts.empty() &&
      log.episodes.empty()) {
    return Invalid("nothing says where episodes end. Add `terminals`, `timeouts` or `episode_id`",
                   " (all 0 for one long episode), or name the ids with --episode-ids");
  }
  GroupInterleaved(log);
  std::vector<bool> ends = CertainEnds(log);
  AddTerminals(log, ends);
  const int64_t shift = AlignWithResets(log, ends);
  RETURN_IF_ERROR(CheckActions(log, ends));
  std::vector<int64_t> marked_rows = EpisodeEnds(ends);
  for (int64_t& row : marked_rows)
    row = std::clamp<int64_t>(row - 1 - shift, 0, std::ssize(ends) - 1);
  const std::vector<Ending> endings = EndingsOf(log, marked_rows);
  if (has_next) AddFinalRows(log, ends);
  std::vector<int64_t> marked_ends = EpisodeEnds(ends);
  HandleJumps(log, options.jumps, ends);

  Dataset data{.observations = std::move(log.observations),
               .actions = std::move(log.actions),
               .episode_ends = std::move(marked_ends),
               .observation_names = std::move(log.observation_names),
               .action_names = std::move(log.action_names),
               .notes = std::move(log.notes),
               .judgements = std::move(log.judgements)};
  data.fatal_actions.columns = data.actions.columns;
  for (const int64_t episode :
       FindDeadEnds(data, endings, options.terminals, /*timeouts_apart=*/!log.timeouts.empty())) {
    data.dead_ends.push_back(data.episode_ends[episode] - 1);
    data.fatal_actions.Append(data.actions.Row(data.dead_ends.back()));
  }
  data.episode_ends = EpisodeEnds(ends);
  if (data.episode_ends.size() == ends.size()) {
    return Invalid("there are no transitions: no episode has two rows");
  }
  data.ReplaceUnusedActions();
  return data;
}

}  // namespace empower
