#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"

namespace empower {

// Reward-free episodes, end to end, in OGBench's layout: row t holds an observation and the action
// taken there. An episode's last action has no recorded result, so L rows are L - 1 transitions.
struct Dataset {
  Matrix observations;                // [rows, observation size]
  Matrix actions;                     // [rows, action size]
  std::vector<int64_t> episode_ends;  // One past each episode's last row, ascending.
  Matrix qpos;                        // Simulator state by row. Written if present, never read.
  Matrix qvel;
  std::vector<std::string> observation_names;  // By column; empty if the file has none.
  std::vector<std::string> notes;              // What each array or column was taken for.
  std::vector<std::string> judgements;         // What the loader decided from the numbers.

  // The rows whose next row is in the same episode.
  std::vector<int64_t> TransitionRows() const;
  // Identifies the observations, actions and episodes.
  std::string Id() const;
  // Gives each last row the action of the transition before it (or else the first), so that what a
  // file held there, if anything, makes no difference. Needs a transition.
  void ReplaceUnusedActions();
  // INVALID_ARGUMENT unless all actions lie in [-1, 1], as those of the built-in worlds do.
  absl::Status CheckUnitActions() const;
};

// INVALID_ARGUMENT unless both sizes are within the limits and `columns` index an observation.
absl::Status CheckShape(int64_t observation_size, int64_t action_size,
                        const std::vector<int64_t>& columns = {});

// Writes OGBench's .npz format. `comment` goes in the archive's comment, which NumPy ignores.
absl::Status SaveDataset(const Dataset& dataset, const fs::path& path, std::string_view comment);

}  // namespace empower
