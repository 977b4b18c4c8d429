#pragma once

#include <string>

#include "lib/base/status.h"
#include "lib/logs/array_reader.h"
#include "lib/logs/log.h"

namespace empower {

bool IsMinari(const ArrayFile& file);

// Reads groups "episode_N", each with T actions and T + 1 observations. The parts of a
// dictionary or tuple are joined in the order of the environment's space, without `desired_goal`,
// unless the options name one.
absl::StatusOr<Log> ReadMinariLog(const ArrayFile& file, const std::string& path,
                                  const DataOptions& options);

}  // namespace empower
