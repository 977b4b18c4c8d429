#pragma once

#include <vector>

#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "lib/logs/log.h"

// Refuses, with INVALID_ARGUMENT, what can be read but would train a wrong model in silence.
namespace empower {

// Names the first cell that holds a code for "no reading", such as −9999, or another value so far
// from the rest of its column that standardising would flatten those.
absl::Status CheckValues(const Log& log);
// The same for the actions that are used; `ends` are the episodes' last rows.
absl::Status CheckActions(const Log& log, const std::vector<bool>& ends);

// There must be motion and episodes of some length. Unless the user chose the observations, none
// of their named columns may be a mere mark of the episodes' ends.
absl::Status CheckMakesSense(const Dataset& data, const DataOptions& options);

}  // namespace empower
