#include "lib/logs/sequences.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/base/random.h"
#include "lib/logs/step_sizes.h"

namespace empower {
namespace {

constexpr double kMostChanceSpreading = 1.5;

// How much further apart observations lie several places along an axis than next to each other.
// That is about 1 unless the axis is time.
double Spreading(const Matrix& observations, Stack sizes, int axis) {
  constexpr int64_t kSamples = 4000;
  const int64_t lag = std::min<int64_t>(8, sizes[axis] - 1);
  const int64_t stride = axis == 0 ? sizes[1] : 1;
  const RowDistance distance(observations);
  double near = 0;
  double far = 0;
  for (int64_t i = 0; lag > 1 && i < kSamples; ++i) {
    const auto row = static_cast<int64_t>(DeriveSeed(0, i) % observations.rows());
    const int64_t first =
        row - (stride * std::max<int64_t>((row / stride % sizes[axis]) + lag + 1 - sizes[axis], 0));
    near += distance(first, first + stride) +
            distance(first + ((lag - 1) * stride), first + (lag * stride));
    far += 2 * distance(first, first + (lag * stride));
  }
  return near > 0 ? far / near : 1;
}

absl::StatusOr<int> TimeAxis(const Matrix& observations, Stack sizes, int64_t envs) {
  if (envs > 0 && !std::ranges::contains(sizes, envs))
    return Invalid("--envs is ", envs, ", but the arrays are (", sizes[0], ", ", sizes[1],
                   ", ...)");
  if (const int64_t other = std::max<int64_t>(envs, 1);
      sizes[0] != sizes[1] && std::ranges::contains(sizes, other))
    return other == sizes[1] ? 0 : 1;
  const std::array spreading = {Spreading(observations, sizes, 0),
                                Spreading(observations, sizes, 1)};
  const int time = spreading[0] > spreading[1] ? 0 : 1;
  if (spreading[time] > 1.2 * std::max(spreading[1 - time], 1.0) &&
      spreading[1 - time] < kMostChanceSpreading)
    return time;
  if (envs > 0) return 0;
  return Invalid("the arrays are (", sizes[0], ", ", sizes[1],
                 ", ...), and their motion does not show which",
                 " axis is time. Pass the length of the other as --envs");
}

// Gives each observation the other values of its step. A final observation has no step of its own,
// and stands in `steps` as a repeat of the step that led to it.
void SpreadOver(Log& log, const std::vector<int64_t>& steps, bool flags_go_to_final) {
  Matrix observations = std::exchange(log.observations, {});
  log.Keep(steps);
  log.observations = std::move(observations);
  log.has_trailing_rows = !flags_go_to_final;
  double tick = 0;
  std::vector<int64_t> rows(steps.size(), -1);  // By step.
  for (const auto [row, step] : std::views::enumerate(steps)) {
    const int64_t before = std::exchange(rows[step], row);
    if (before < 0) continue;
    std::ranges::fill_n(log.actions.values.begin() + (row * log.actions.columns),
                        log.actions.columns, std::nanf(""));
    const int64_t unflagged = flags_go_to_final ? before : row;
    for (std::vector<bool>* flags : {&log.terminals, &log.timeouts}) {
      if (!flags->empty()) (*flags)[unflagged] = false;
    }
    if (!log.masks.empty()) log.masks[unflagged] = 1;
    if (!log.starts.empty()) log.starts[row] = false;
    if (!log.rewards.empty()) log.rewards[row] = std::nanf("");
    if (std::vector<double>& clock = log.clock.values; !clock.empty()) {
      if (const int64_t earlier = (2 * before) - row;
          earlier >= 0 && clock[before] > clock[earlier])
        tick = clock[before] - clock[earlier];
      clock[row] += tick > 0 ? tick : 1;
    }
  }
}

}  // namespace

absl::Status SeparateStacked(Log& log, Stack observations, Stack actions, int64_t envs) {
  if (log.rows() == 0) return absl::OkStatus();
  int time = observations[0] == actions[0] + 1 ? 0 : 1;
  if (observations == actions) {
    ASSIGN_OR_RETURN(time, TimeAxis(log.observations, observations, envs));
  } else if (observations[time] != actions[time] + 1 ||
             observations[1 - time] != actions[1 - time] || actions[time] == 0 || log.has_next()) {
    return Invalid("observations are (", observations[0], ", ", observations[1],
                   ", ...), but actions are (", actions[0], ", ", actions[1], ", ...)");
  }
  if (observations != actions && envs == 0 &&
      Spreading(log.observations, observations, 1 - time) > kMostChanceSpreading) {
    return Invalid("observations are (", observations[0], ", ", observations[1],
                   ", ...), one more than actions along axis ", time,
                   ", but they move along the other. Reshape them to (steps, columns), or pass the "
                   "other's length as --envs");
  }
  std::vector<int64_t> steps;
  std::vector<int64_t> sequences;
  for (int64_t i = 0; i < observations[0]; ++i) {
    for (int64_t j = 0; j < observations[1]; ++j) {
      steps.push_back((std::min(i, actions[0] - 1) * actions[1]) + std::min(j, actions[1] - 1));
      sequences.push_back(time == 0 ? j : i);
    }
  }
  if (observations != actions) SpreadOver(log, steps, /*flags_go_to_final=*/false);
  log.DivideEpisodes(sequences);
  log.was_stacked = true;
  log.notes.push_back(absl::StrCat("axis ", time, " is time, over ", observations[1 - time],
                                   " environments or episodes"));
  return absl::OkStatus();
}

absl::Status AddRowsForFinalObservations(Log& log) {
  const int64_t count = log.actions.rows();
  const bool one_more = log.rows() == count + 1;
  std::vector<int64_t> steps;
  for (int64_t step = 0; step < count; ++step) {
    const auto is_set = [](const std::vector<bool>& flags, int64_t row) {
      return !flags.empty() && flags[row];
    };
    const bool is_last =
        step + 1 == count ||
        (!one_more && (is_set(log.terminals, step) || is_set(log.timeouts, step) ||
                       is_set(log.starts, step + 1) || !log.SameId(step, step + 1)));
    steps.insert(steps.end(), is_last ? 2 : 1, step);
  }
  if (std::ssize(steps) != log.rows() || log.has_next()) {
    return Invalid("actions has ", count, " rows, but observations has ", log.rows(),
                   "; expected as many, or one more in all or in each episode");
  }
  SpreadOver(log, steps, /*flags_go_to_final=*/!one_more);
  return absl::OkStatus();
}

}  // namespace empower
