#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/data/data_options.h"
#include "lib/logs/log_files.h"

namespace empower {

// Returns up to the given number of further rows, and none at the end.
using StateStream = std::function<absl::StatusOr<Matrix>(int64_t)>;

// Streams the states in an .npy file or in anything that LoadDataset takes, for a model whose
// columns are `names`. A table's columns are found by those names, unless they are empty. Of the
// options, `observations` and `rules` count. There is a state for each row of a table, or an error.
// Only a file with a group for each episode is read whole.
absl::StatusOr<StateStream> OpenStates(const Sources& sources,
                                       const std::vector<std::string>& names,
                                       const DataOptions& options = {},
                                       const std::stop_token& stop = {});

}  // namespace empower
