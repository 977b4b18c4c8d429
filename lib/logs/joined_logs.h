#pragma once

#include <string>
#include <vector>

#include "lib/logs/log.h"

namespace empower {

// The logs of these files as one. They must have the same columns, though named ones may come in
// any order. An episode goes on in another file only if ids and step numbers show that.
absl::StatusOr<Log> JoinLogs(std::vector<Log> logs, const std::vector<std::string>& files);

}  // namespace empower
