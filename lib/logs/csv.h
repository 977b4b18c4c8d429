#pragma once

#include <memory>

#include "lib/base/files.h"
#include "lib/logs/table_reader.h"

namespace empower {

// Opens a table of numbers as spreadsheets and scripts write them: UTF-8 with any line ending,
// separated by commas, semicolons, tabs or spaces, with quotes, title lines, blank rows, and a
// decimal comma where that cannot be the separator.
absl::StatusOr<std::unique_ptr<TableReader>> OpenCsv(const fs::path& path,
                                                     Rules rules = Rules::kCurrent);

}  // namespace empower
