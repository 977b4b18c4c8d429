#pragma once

#include <string>

#include "lib/base/status.h"
#include "lib/logs/array_reader.h"
#include "lib/logs/log.h"

namespace empower {

// Reads flat arrays (OGBench, D4RL and the like) or Minari's group for each episode. `path` names
// the file in errors.
absl::StatusOr<Log> ReadArrayLog(const ArrayFile& file, const std::string& path,
                                 const DataOptions& options);

// The file's observations or, if it has only one array, that.
absl::StatusOr<ArrayReader> OpenObservations(const ArrayFile& file, const std::string& path,
                                             const DataOptions& options);

}  // namespace empower
