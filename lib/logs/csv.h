#pragma once

#include <cstdint>
#include <deque>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/data_options.h"
#include "lib/data/float_rows.h"

namespace empower {

// Reads a table of numbers a row at a time, as spreadsheets and scripts write them: UTF-8 with any
// line ending, separated by commas, semicolons, tabs or spaces, with quotes, title lines, blank
// rows, and a decimal comma where that cannot be the separator. Errors name the file and the line.
class CsvReader {
 public:
  static absl::StatusOr<CsvReader> Open(const fs::path& path, Rules rules = Rules::kCurrent);

  const std::string& path() const { return path_; }
  // One name for each column; all are empty if the file starts with numbers.
  const std::vector<std::string>& names() const { return names_; }
  bool has_header() const { return has_header_; }
  // Whether the header is 0, 1, ..., as pandas writes one, and might as well be a row of numbers.
  bool header_may_be_data() const { return header_may_be_data_; }
  // Whether a column has words or nothing in all of the first rows. Only before Next.
  bool StartsWithWords(int64_t column) const;

  // Moves to the next row that is not blank; false at the end.
  absl::StatusOr<bool> Next();
  int64_t line() const { return row_.line; }
  // The line of the first row of empty cells that Next has passed over, or 0.
  int64_t first_blank_line() const { return first_blank_line_; }
  const std::string& Text(int64_t column) const { return row_.cells[column]; }
  // Whether a cell is empty, or says NA or null.
  bool IsGap(int64_t column) const;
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
  absl::Status CheckDecimalMark(int64_t column);

  std::string path_;
  Rules rules_ = Rules::kCurrent;
  std::ifstream file_;
  int64_t line_ = 1;
  char separator_ = ',';
  char decimal_mark_ = 0;            // The first that was seen.
  bool has_decimal_commas_ = false;  // Beyond doubt.
  bool has_header_ = false;
  bool header_may_be_data_ = false;
  int64_t first_blank_line_ = 0;
  std::vector<std::string> names_;
  std::deque<Row> ahead_;  // Read while looking for the header.
  Row row_;
};

}  // namespace empower
