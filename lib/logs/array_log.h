#pragma once

#include <string>

#include "lib/base/status.h"
#include "lib/logs/array_parts.h"
#include "lib/logs/log.h"

namespace empower {

// Reads arrays of all steps (OGBench, D4RL and the like), or a group for each episode. `path` names
// the file in errors.
absl::StatusOr<Log> ReadArrayLog(const ArrayFile& file, const std::string& path,
                                 const DataOptions& options);

// The file's observations or, if it has only one array, that.
absl::StatusOr<ArrayParts> OpenObservations(const ArrayFile& file, const std::string& path,
                                            const DataOptions& options);

}  // namespace empower
