#pragma once

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// INVALID_ARGUMENT that names the format, if a file's first bytes or extension show one that is not
// read, or not under that extension.
absl::Status CheckNoOtherFormat(const fs::path& path);

// Why a folder without Minari's HDF5 file is not read.
absl::Status UnreadFolder(const fs::path& folder);

}  // namespace empower
