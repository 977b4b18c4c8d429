#pragma once

#include <cstdint>
#include <deque>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/float_rows.h"

namespace empower {

// Reads a table of numbers a row at a time, as spreadsheets and scripts write them: UTF-8 with any
// line ending, separated by commas, semicolons, tabs or spaces, with quotes, title lines, blank
// rows, and a decimal comma where that cannot be the separator. Errors name the file and the line.
class CsvReader {
 public:
  static absl::StatusOr<CsvReader> Open(const fs::path& path);

  // One name for each column; all are empty if the file starts with numbers.
  const std::vector<std::string>& names() const { return names_; }
  bool has_header() const { return has_header_; }

  // Moves to the next row that is not blank; false at the end.
  absl::StatusOr<bool> Next();
  const std::string& Text(int64_t column) const { return row_.cells[column]; }
  // A finite number, or NaN for a gap if those are allowed. True and false are 1 and 0.
  absl::StatusOr<double> Number(int64_t column, Gaps gaps = Gaps::kRefused);
  // The cell's value if it is any kind of number, with no checks.
  std::optional<double> Peek(int64_t column) const;
  // Says where the current row's cell is, for an error.
  std::string Where(int64_t column) const;

 private:
  struct Row {
    int64_t line = 0;
    std::string text;
    std::vector<std::string> cells;
  };

  absl::StatusOr<bool> ReadRow(Row& row);
  absl::Status ReadAhead();
  void ChooseSeparator();
  absl::Status FindHeader();

  std::string path_;
  std::ifstream file_;
  int64_t line_ = 1;
  char separator_ = ',';
  char decimal_mark_ = 0;  // The first that was seen.
  bool has_header_ = false;
  std::vector<std::string> names_;
  std::deque<Row> ahead_;  // Read while looking for the header.
  Row row_;
};

}  // namespace empower
