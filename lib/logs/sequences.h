#pragma once

#include <array>
#include <cstdint>

#include "lib/logs/log.h"

namespace empower {

// The first two axes of a stacked array.
using Stack = std::array<int64_t, 2>;

// For a log whose arrays were (steps, envs, ...) or (envs, steps, ...), with episodes as well as
// environments: finds the axis of time, and makes the other part of each row's label. There may be
// one more observation than actions along time. `envs` is the length of the other axis, or 0.
absl::Status SeparateStacked(Log& log, Stack observations, Stack actions, int64_t envs);

// For a log with more observations than it has of all else: one more at its end, or at the end of
// each episode. Gives those their rows.
absl::Status AddRowsForFinalObservations(Log& log);

}  // namespace empower
