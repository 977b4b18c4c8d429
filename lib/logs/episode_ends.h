#pragma once

#include <vector>

#include "lib/base/status.h"
#include "lib/logs/log.h"
#include "lib/logs/row_order.h"

// Flags, ids, the clock and next observations say where episodes end; docs/data.md has the rules.
// The sizes of steps count only against marks after which the motion plainly carries on.
namespace empower {

// The rows that end an episode by first rows, ids, next observations or the end of the file.
std::vector<bool> EndsWithoutFlags(const Log& log);

// For a log whose rows are in order. INVALID_ARGUMENT if the evidence allows two readings.
absl::StatusOr<Ends> FindEnds(Log& log, const RowOrder& order, const DataOptions& options);

}  // namespace empower
