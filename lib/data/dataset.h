#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/data_options.h"

namespace empower {

// How many of a dataset's states are enough to tell where it is from.
inline constexpr int64_t kSampleRows = 2000;

// Reward-free episodes, end to end, in OGBench's layout: row t holds an observation and the action
// taken there. An episode's last action has no recorded result, so L rows are L - 1 transitions.
struct Dataset {
  Matrix observations;                // [rows, observation size]
  Matrix actions;                     // [rows, action size]
  std::vector<int64_t> episode_ends;  // One past each episode's last row, ascending.
  std::vector<int64_t> dead_ends;  // The last rows after which nothing more can happen, ascending.
  Matrix fatal_actions;            // What the file held as the action of each; perhaps NaN.
  Matrix qpos;                     // Simulator state by row. Written if present, never read.
  Matrix qvel;
  std::vector<std::string> observation_names;  // By column; empty if the file has none.
  std::vector<std::string> action_names;       // By number, if the actions are named.
  std::vector<std::string> notes;              // What each array or column was taken for.
  std::vector<std::string> judgements;         // What the loader decided from the numbers.
  Rules rules = Rules::kCurrent;               // By which it was read.

  // The rows whose next row is in the same episode.
  std::vector<int64_t> TransitionRows() const;
  // The different actions in ascending order, or none if they are over kMaxChoices and so count as
  // continuous.
  Matrix Choices() const;
  // Identifies the observations, actions and episodes, but not which of them are dead ends.
  std::string Id() const;
  // Gives each last row the action of the transition before it (or else the first), so that what a
  // file held there, if anything, makes no difference. Needs a transition.
  void ReplaceUnusedActions();
  // INVALID_ARGUMENT unless all actions lie in [-1, 1], as those of the built-in worlds do.
  absl::Status CheckUnitActions() const;
};

// The different rows in ascending order, or none if they are over `most`.
Matrix DistinctRows(const Matrix& rows, int64_t most);

// INVALID_ARGUMENT unless both sizes are within the limits and `columns` index an observation.
absl::Status CheckShape(int64_t observation_size, int64_t action_size,
                        const std::vector<int64_t>& columns = {});

// INVALID_ARGUMENT if nearly all of a sample's `states` are `unknown` to `model`, that is, out of
// its distribution.
absl::Status CheckSomeAreKnown(std::string_view model, int64_t unknown, int64_t states);

}  // namespace empower
