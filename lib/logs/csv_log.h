#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/float_rows.h"
#include "lib/logs/csv.h"
#include "lib/logs/log.h"

namespace empower {

// Reads a table with a row for each step, whose header says what the columns are.
absl::StatusOr<Log> ReadCsvLog(const fs::path& path, const DataOptions& options);

// Adds the chosen cells of the reader's current row to `rows`.
absl::Status AddCells(CsvReader& csv, const std::vector<int64_t>& columns, FloatRows& rows);

}  // namespace empower
