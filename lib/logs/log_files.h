#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/files.h"

namespace empower {

// Files, folders, patterns such as logs/*.csv, or names of OGBench's datasets.
using Sources = std::vector<std::string>;

// For messages: the first, and how many more there are.
std::string NameOf(const Sources& sources);

struct LogFile {
  enum class Format : uint8_t { kCsv, kArrow, kNpy, kNpz, kHdf5, kMinariTables };

  fs::path path;
  Format format = Format::kNpz;
  std::vector<std::string> videos;  // That a LeRobot dataset has beside it.

  bool is_table() const { return format == Format::kCsv || format == Format::kArrow; }
};

// At least one file. The format goes by the extension. An error names a format that is not read.
absl::StatusOr<std::vector<LogFile>> FindLogFiles(const Sources& sources,
                                                  const std::stop_token& stop);

}  // namespace empower
