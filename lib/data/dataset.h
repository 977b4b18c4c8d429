#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/npy.h"

namespace empower {

// Reward-free episodes, end to end, in OGBench's layout: row t holds an observation and the action
// taken there. An episode's last action has no recorded result, so L rows are L - 1 transitions.
struct Dataset {
  Matrix observations;                // [rows, observation size]
  Matrix actions;                     // [rows, action size], in [-1, 1]
  std::vector<int64_t> episode_ends;  // One past each episode's last row, ascending.
  Matrix qpos;                        // Simulator state by row. Written if present, never read.
  Matrix qvel;

  // The rows whose next row is in the same episode.
  std::vector<int64_t> TransitionRows() const;
  // Identifies the observations, actions and episodes, however the file stored them.
  std::string Id() const;
};

inline constexpr int64_t kMaxColumns = 4096;

// INVALID_ARGUMENT unless both sizes are from 1 to kMaxColumns and `columns` index an observation.
absl::Status CheckShape(int64_t observation_size, int64_t action_size,
                        const std::vector<int64_t>& columns = {});

// Reads an .npz file with `observations`, `actions` and `terminals`. Errors name the file, the
// array and the row. The result has at least one transition.
absl::StatusOr<Dataset> LoadDataset(const fs::path& path);

// Writes OGBench's .npz format. `comment` goes in the archive's comment, which NumPy ignores.
absl::Status SaveDataset(const Dataset& dataset, const fs::path& path, std::string_view comment);

// Opens an .npy array of states, or the `observations` (or only array) of an .npz file.
absl::StatusOr<NpyReader> OpenStates(const fs::path& path);

}  // namespace empower
