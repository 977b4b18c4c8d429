#include "lib/logs/episodes.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/logs/action_timing.h"
#include "lib/logs/dead_ends.h"
#include "lib/logs/episode_ends.h"
#include "lib/logs/former_ends.h"
#include "lib/logs/jumps.h"
#include "lib/logs/plausibility.h"
#include "lib/logs/row_order.h"
#include "lib/logs/step_sizes.h"

namespace empower {
namespace {

// Drops rows of zeros that fill episodes up to one length, and that a mask of 0 marks as such.
void DropPadding(Log& log) {
  const auto is_zero = [](float value) { return value == 0; };
  std::vector<int64_t> real;
  for (int64_t row = 0; row < std::ssize(log.masks); ++row) {
    if (log.masks[row] != 0 || !std::ranges::all_of(log.observations.Row(row), is_zero) ||
        !std::ranges::all_of(log.actions.Row(row), is_zero)) {
      real.push_back(row);
    }
  }
  const int64_t padding = std::ssize(log.masks) - std::ssize(real);
  if (real.empty() || 2 * padding <= std::ranges::count(log.masks, 0.0F)) return;
  log.starts.resize(log.rows());
  for (const auto [before, row] : std::views::pairwise(real))
    log.starts[row] = log.starts[row] || row > before + 1;
  log.Keep(real);
  log.judgements.push_back(absl::StrCat(padding, " rows of zeros were dropped as padding"));
}

// Where sequences end with a flagged step, the observation after it may be the next episode's
// first.
void DropTrailingResets(Log& log, RowOrder& order) {
  std::vector<int64_t> steps;
  std::vector<bool> marked(log.rows());
  for (int64_t row = 0; row + 1 < log.rows(); ++row) {
    const bool flagged = (!log.terminals.empty() && log.terminals[row]) ||
                         (!log.timeouts.empty() && log.timeouts[row]);
    marked[row] = flagged || !log.SameId(row, row + 1);
    if (flagged && (row + 2 == log.rows() || !log.SameId(row, row + 2))) steps.push_back(row);
  }
  if (steps.empty() || !StepSizes(log.observations, marked).AreResets(steps)) return;
  std::vector<int64_t> kept = AllColumns(log.rows());
  std::erase_if(kept, [&](int64_t row) { return std::ranges::binary_search(steps, row - 1); });
  Pick(kept, order.restarts);
  Pick(kept, order.gaps);
  log.Keep(kept);
}

// Where no terminal is set, a column that is 1 but for a few zeros stands for them.
void TakeMasks(Log& log) {
  const int64_t zeros = std::ranges::count(log.masks, 0.0F);
  if (zeros == 0 || 2 * zeros > log.rows() || std::ranges::contains(log.terminals, true) ||
      zeros + std::ranges::count(log.masks, 1.0F) != log.rows()) {
    return;
  }
  log.terminals.resize(log.rows());
  std::ranges::transform(log.masks, log.terminals.begin(), [](float mask) { return mask == 0; });
  log.judgements.push_back(absl::StrCat(zeros, " masks or discounts of 0 were taken as terminals"));
}

// An action may be missing only where it has no recorded result.
absl::Status CheckNoGaps(const Log& log, const std::vector<bool>& ends) {
  for (int64_t row = 0; row < log.rows(); ++row) {
    if ((!ends[row] || log.has_next()) &&
        std::ranges::any_of(log.actions.Row(row), [](float a) { return std::isnan(a); })) {
      return Invalid("actions: ", log.Where(row),
                     " is nan or blank, which only an episode's last may be");
    }
  }
  return absl::OkStatus();
}

// A log's ends, and the rows before resets that it does not mark.
struct Boundaries {
  Ends ends;
  std::vector<int64_t> unmarked;
};

absl::StatusOr<Boundaries> FindBoundaries(Log& log, const DataOptions& options) {
  RETURN_IF_ERROR(CheckValues(log));
  if (options.ends.empty()) {
    DropPadding(log);
    TakeMasks(log);
  }
  ASSIGN_OR_RETURN(RowOrder order, OrderRows(log, options));
  if (log.has_trailing_rows) DropTrailingResets(log, order);
  if (options.unbroken) {
    log.terminals = log.timeouts = log.starts = {};
  } else if (!log.HasMarks() && !std::ranges::contains(order.restarts, true)) {
    return Invalid("nothing says where episodes end. Add `terminals`, `timeouts` or `episode_id`,",
                   " name such a column with --ends or --episode-ids, or pass --unbroken");
  }
  Boundaries found;
  ASSIGN_OR_RETURN(found.ends, FindEnds(log, order, options));
  ASSIGN_OR_RETURN(found.unmarked, FindUnmarkedResets(log, order, found.ends, options));
  RETURN_IF_ERROR(AlignActions(log, found.ends.last, options.logged_action));
  RETURN_IF_ERROR(CheckActions(log, found.ends.last));
  return found;
}

// Gives each episode the row of its last next observation, unless that is a reset's.
void AddFinalRows(Log& log, Boundaries& found) {
  Matrix observations{.columns = log.observations.columns};
  Matrix actions{.columns = log.actions.columns};
  std::vector<bool> last;
  auto unmarked = found.unmarked.begin();
  for (int64_t row = 0; row < log.rows(); ++row) {
    if (unmarked != found.unmarked.end() && *unmarked == row) *unmarked++ = observations.rows();
    observations.Append(log.observations.Row(row));
    actions.Append(log.actions.Row(row));
    if (found.ends.last[row] && !found.ends.resets[row]) {
      observations.Append(log.next_observations.Row(row));
      actions.Append(log.actions.Row(row));
      last.push_back(false);
    }
    last.push_back(found.ends.last[row]);
  }
  log.observations = std::move(observations);
  log.actions = std::move(actions);
  found.ends.last = std::move(last);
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
  if (log.rows() == 0) return Invalid("there are no rows");
  if (log.has_next() && log.next_observations.columns != log.observations.columns) {
    return Invalid("next observations have ", log.next_observations.columns,
                   " columns, but observations have ", log.observations.columns);
  }
  if (log.places.empty()) log.places = AllColumns(log.rows());
  const bool former = options.rules == Rules::kFormer;
  ASSIGN_OR_RETURN(Boundaries found,
                   former ? Boundaries{.ends = FormerEnds(log)} : FindBoundaries(log, options));
  std::vector<bool>& ends = found.ends.last;
  RETURN_IF_ERROR(CheckNoGaps(log, ends));
  std::vector<int64_t> marked_rows = EpisodeEnds(ends);
  for (int64_t& row : marked_rows)
    row = std::clamp<int64_t>(row - 1 - found.ends.shift, 0, std::ssize(ends) - 1);
  const std::vector<Ending> endings = EndingsOf(log, marked_rows);
  if (log.has_next()) AddFinalRows(log, found);
  std::vector<int64_t> marked_ends = EpisodeEnds(ends);
  if (former) CutFormerJumps(log, options.jumps, ends);
  for (const int64_t row : found.unmarked) ends[row] = true;

  Dataset data{.observations = std::move(log.observations),
               .actions = std::move(log.actions),
               .episode_ends = std::move(marked_ends),
               .observation_names = std::move(log.observation_names),
               .action_names = std::move(log.action_names),
               .notes = std::move(log.notes),
               .judgements = std::move(log.judgements),
               .rules = options.rules};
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
  if (!former) RETURN_IF_ERROR(CheckMakesSense(data, options));
  return data;
}

}  // namespace empower
