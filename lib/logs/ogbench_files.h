#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// Whether this is written like an OGBench dataset's name, such as "antmaze-medium-navigate-v0".
bool IsOgbenchName(std::string_view name);

// The dataset's file in OGBench's folder, downloaded first if it is not there. A failed download
// leaves nothing. EMPOWER_OGBENCH_DIR and EMPOWER_OGBENCH_URL replace OGBench's folder and address.
absl::StatusOr<fs::path> FetchOgbenchFile(const std::string& variant, const std::stop_token& stop);

}  // namespace empower
