#pragma once

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// Marks a file as needed for as long as the result lives. Any number of processes may do so.
absl::StatusOr<Descriptor> LockInput(const fs::path& path);

// FAILED_PRECONDITION if a process has marked `path` so.
absl::Status CheckNotAnInput(const fs::path& path);

}  // namespace empower
