#pragma once

#include <vector>

#include "lib/base/status.h"
#include "lib/logs/log.h"

namespace empower {

// Puts the steps of several environments, logged side by side, one id after another, and says
// whether it had to. An id that merely returns later, as when two logs are joined, stays there.
bool GroupInterleaved(Log& log);

struct RowOrder {
  bool was_interleaved = false;
  // By row: the clock starts again after it, or skips rows.
  std::vector<bool> restarts;
  std::vector<bool> gaps;
};

// Puts each episode's rows together, once each and in the order in which they happened, going by
// ids, next observations and the clock. An order that those cannot restore is INVALID_ARGUMENT.
absl::StatusOr<RowOrder> OrderRows(Log& log, const DataOptions& options);

}  // namespace empower
