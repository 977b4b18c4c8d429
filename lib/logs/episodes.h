#pragma once

#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "lib/logs/log.h"

namespace empower {

// Sorts a log's rows into episodes, such that no transition spans a reset and the same experience
// gives the same dataset however it was written down. docs/data.md has the rules.
absl::StatusOr<Dataset> SortIntoEpisodes(Log log, const DataOptions& options);

}  // namespace empower
