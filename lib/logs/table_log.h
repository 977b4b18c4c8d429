#pragma once

#include <functional>
#include <memory>

#include "lib/logs/log.h"
#include "lib/logs/table_reader.h"

namespace empower {

using TableOpener = std::function<absl::StatusOr<std::unique_ptr<TableReader>>()>;

// Reads a table with a row for each step, whose header says what the columns are. It is read again
// if its values show that a column was misunderstood.
absl::StatusOr<Log> ReadTableLog(const TableOpener& open, const DataOptions& options);

}  // namespace empower
