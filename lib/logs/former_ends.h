#pragma once

#include <string_view>
#include <vector>

#include "lib/logs/log.h"

// Where episodes end under Rules::kFormer. Stored models and runs name their dataset by an id that
// depends on every row, so this must give the same ends for ever, right or wrong.
namespace empower {

Ends FormerEnds(Log& log);

// Adds unmarked resets to `ends`, for a log that has its final rows. `policy` is
// DataOptions::jumps.
void CutFormerJumps(const Log& log, std::string_view policy, std::vector<bool>& ends);

}  // namespace empower
