#pragma once

#include <string_view>

#include "lib/base/files.h"
#include "lib/data/dataset.h"

namespace empower {

// Writes OGBench's .npz format. `comment` goes in the archive's comment, which NumPy ignores.
absl::Status SaveDataset(const Dataset& dataset, const fs::path& path, std::string_view comment);

}  // namespace empower
