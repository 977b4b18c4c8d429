#pragma once

#include <memory>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/logs/array_reader.h"

namespace empower {

// An HDF5 file whose keys are the paths of its datasets, such as "episode_0/actions". Links to
// other files are not followed. Neither it nor its readers are thread-safe.
absl::StatusOr<std::unique_ptr<ArrayFile>> OpenHdf5(const fs::path& path);

}  // namespace empower
