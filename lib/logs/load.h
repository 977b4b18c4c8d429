#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/data/dataset.h"
#include "lib/logs/array_reader.h"
#include "lib/logs/log_files.h"
#include "lib/logs/table_reader.h"

namespace empower {

// Reads any of the formats of docs/data.md. Errors name the file, the array and the row. The result
// has at least one transition.
absl::StatusOr<Dataset> LoadDataset(const Sources& sources, const DataOptions& options = {},
                                    const std::stop_token& stop = {});
// The same for work that goes on with the dataset `known_id`, which may be empty. If only the
// former rules give that dataset, it is read by them.
absl::StatusOr<Dataset> LoadDatasetAgain(const std::string& known_id, const Sources& sources,
                                         const DataOptions& options, const std::stop_token& stop);

// What a file would hold, in a caller's memory.
struct MemoryLog {
  std::string name;  // Stands for the file's path.
  std::vector<MemoryArray> arrays;
  bool is_table = false;  // Whether the arrays are a table's columns.
};
absl::StatusOr<Dataset> DatasetFrom(const MemoryLog& log, const DataOptions& options);

// For a file that is a table.
absl::StatusOr<std::unique_ptr<TableReader>> OpenTable(const LogFile& file, Rules rules);
// For any other file.
absl::StatusOr<std::unique_ptr<ArrayFile>> OpenArrays(const LogFile& file);

}  // namespace empower
