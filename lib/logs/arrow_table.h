#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/base/files.h"
#include "lib/logs/array_reader.h"
#include "lib/logs/table_reader.h"

namespace empower {

// Opens a Parquet or Arrow file. A column of vectors becomes columns "name[0]", "name[1]" and so
// on, and one of records becomes "name.part". Images and a part `desired_goal` are left out.
absl::StatusOr<std::unique_ptr<TableReader>> OpenArrowTable(const fs::path& path);

// The same for columns in memory, of the types "<f4", "<f8", "<i8" and "|S<length>".
absl::StatusOr<std::unique_ptr<TableReader>> OpenMemoryTable(
    const std::vector<MemoryArray>& columns, const std::string& name);

// Minari's Arrow or Parquet storage, with a folder for each episode, as the arrays that its HDF5
// storage would have.
absl::StatusOr<std::unique_ptr<ArrayFile>> OpenMinariTables(const fs::path& folder);

}  // namespace empower
