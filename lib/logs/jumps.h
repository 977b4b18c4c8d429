#pragma once

#include <vector>

#include "lib/base/status.h"
#include "lib/logs/log.h"
#include "lib/logs/row_order.h"

namespace empower {

// The rows before resets that the log does not mark, by the rules of docs/data.md. If it marks no
// end at all, a reset cannot be told from a teleport, which is INVALID_ARGUMENT.
absl::StatusOr<std::vector<int64_t>> FindUnmarkedResets(Log& log, const RowOrder& order,
                                                        const Ends& ends,
                                                        const DataOptions& options);

}  // namespace empower
