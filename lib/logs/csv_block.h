#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace empower {

// Rows of a CSV text, split into cells by Arrow. Rows may differ in width. Cells are without their
// quotes and the spaces around them.
struct CsvBlock {
  struct Row {
    int64_t line = 0;  // From 0.
    size_t first = 0;  // Among the cells.
    size_t count = 0;
    std::string_view text;  // Given only by FirstRows, as a part of its input.
  };

  // `text` holds whole rows. Empty lines are left out.
  static CsvBlock Of(std::string text, char separator);
  // Up to `count` rows that are not empty lines, each without a # at its start.
  static CsvBlock FirstRows(std::string_view text, char separator, int64_t count);

  std::span<const std::string_view> CellsOf(const Row& row) const {
    return std::span(cells).subspan(row.first, row.count);
  }

  std::vector<Row> rows;
  std::vector<std::string_view> cells;
  std::vector<double> numbers;  // By cell; NaN unless it is a number in the plain form.
  int64_t lines = 0;
  std::vector<std::shared_ptr<void>> memory;  // That the cells lie in.
};

// Arrow heeds a quote only at the start of a cell, but people also open one after a space.
void MoveQuotesToCellStarts(std::string& text, char separator);

// The length of the whole rows within the first `most` bytes, without cutting a CR LF.
size_t WholeRowsIn(std::string_view all, size_t most, char separator);

}  // namespace empower
