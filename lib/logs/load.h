#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/data_options.h"
#include "lib/data/dataset.h"

// Opens users' files, whose format goes by their extension.
namespace empower {

// Takes .npz, HDF5 or CSV files, a Minari dataset's folder, or the name of an OGBench dataset.
// Errors name the file, the array and the row. The result has at least one transition.
absl::StatusOr<Dataset> LoadDataset(const std::string& source, const DataOptions& options = {},
                                    const std::stop_token& stop = {});

// The same for work that goes on with the dataset `known_id`, which may be empty. If only the
// former rules give that dataset, it is read by them.
absl::StatusOr<Dataset> LoadDatasetAgain(const std::string& known_id, const std::string& source,
                                         const DataOptions& options, const std::stop_token& stop);

// Returns up to the given number of further rows, and none at the end.
using StateStream = std::function<absl::StatusOr<Matrix>(int64_t)>;

// Streams the states in an .npy file or in anything that LoadDataset takes, for a model whose
// columns are `names`. CSV columns are found by those names, unless they are empty. Of the
// options, `observations` and `rules` count. There is a state for each row of a table, or an error.
// Only a Minari dataset is read whole.
absl::StatusOr<StateStream> OpenStates(const std::string& source,
                                       const std::vector<std::string>& names,
                                       const DataOptions& options = {},
                                       const std::stop_token& stop = {});

}  // namespace empower
