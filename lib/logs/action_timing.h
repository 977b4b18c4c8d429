#pragma once

#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/logs/log.h"

namespace empower {

// Gives each row the action that was taken there, if it holds the one that led to it, as DrQ and
// Dreamer write it. `ends` are the episodes' last rows, and `logged` is DataOptions::logged_action.
// Where the motion alone suggests that, it is INVALID_ARGUMENT.
absl::Status AlignActions(Log& log, const std::vector<bool>& ends, std::string_view logged);

}  // namespace empower
