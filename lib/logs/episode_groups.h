#pragma once

#include <string>

#include "lib/logs/array_reader.h"
#include "lib/logs/log.h"

namespace empower {

// Whether the file has a group of arrays for each episode, and the options name no single one.
bool HasEpisodeGroups(const ArrayFile& file, const DataOptions& options);

// Reads Minari's groups "episode_N", with T + 1 observations for T actions, or robomimic's and
// robosuite's "data/demo_N". The parts of a dictionary or tuple are joined in the order of the
// environment's space or else by name, without `desired_goal`, unless the options name some.
absl::StatusOr<Log> ReadEpisodeGroups(const ArrayFile& file, const std::string& path,
                                      const DataOptions& options);

}  // namespace empower
