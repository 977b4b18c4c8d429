#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/data/data_options.h"
#include "lib/data/float_rows.h"

namespace empower {

// A table, read a row at a time. Errors name the file, and the line or row.
class TableReader {
 public:
  // How many rows are looked at to understand a table.
  static constexpr int64_t kFirstRows = 32;

  virtual ~TableReader() = default;

  const std::string& path() const { return path_; }
  // One name for each column; all are empty if the file starts with numbers.
  const std::vector<std::string>& names() const { return names_; }
  bool has_header() const { return has_header_; }
  // Whether the header is 0, 1, ..., as pandas writes one, and might as well be a row of numbers.
  bool header_may_be_data() const { return header_may_be_data_; }
  // The images and the like that the file has beside these columns.
  const std::vector<std::string>& left_out() const { return left_out_; }
  // Whether a column has words or nothing in all of the first rows. Only before Next.
  bool StartsWithWords(int64_t column) const;

  // Moves to the next row that is not blank; false at the end.
  virtual absl::StatusOr<bool> Next() = 0;
  // The row's line in a text, or else its number.
  int64_t place() const { return place_; }
  bool has_lines() const { return has_lines_; }
  // The line of the first row of empty cells that Next has passed over, or 0.
  int64_t first_blank_line() const { return first_blank_line_; }

  // Valid until the next call.
  virtual std::string_view Text(int64_t column) const = 0;
  // Whether a cell is empty, or says NA or null.
  bool IsGap(int64_t column) const;
  // A finite number, or NaN for a gap if those are allowed. True and false are 1 and 0.
  absl::StatusOr<double> Number(int64_t column, Gaps gaps = Gaps::kRefused);
  // Adds the Number of each of these columns to `rows`.
  absl::Status AddCells(const std::vector<int64_t>& columns, FloatRows& rows);
  // The cell's value if it is any kind of number, with no checks.
  std::optional<double> Peek(int64_t column) const;
  // Says where the current row's cell is, for an error.
  std::string Where(int64_t column) const;

 protected:
  virtual std::vector<std::string> FirstTexts(int64_t column) const = 0;

  std::string path_;
  Rules rules_ = Rules::kCurrent;
  std::vector<std::string> names_;
  std::vector<std::string> left_out_;
  bool has_header_ = false;
  bool header_may_be_data_ = false;
  bool has_lines_ = false;
  char decimal_mark_ = 0;            // The first that was seen.
  bool has_decimal_commas_ = false;  // Beyond doubt.

  int64_t place_ = 0;
  int64_t first_blank_line_ = 0;
  // The current row's plain numbers. NaN where only the text can tell.
  std::span<const double> numbers_;

 private:
  bool IsPlain(int64_t column) const;
  absl::Status CheckDecimalMark(int64_t column);

  std::vector<double> chosen_;  // Scratch for AddCells.
};

// Takes a decimal comma, a typographic minus, true and false.
std::optional<double> ParseNumber(std::string_view text);

// Whether a number has a comma that cannot be one between thousands, as that of 1,200 can.
bool HasDecimalComma(std::string_view cell);

}  // namespace empower
