#include "lib/logs/csv_block.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <arrow/memory_pool.h>
#include <fast_float/fast_float.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace empower {
namespace {

arrow::csv::ParseOptions DialectOf(char separator) {
  auto options = arrow::csv::ParseOptions::Defaults();
  options.delimiter = separator;
  options.newlines_in_values = true;
  return options;
}

int64_t CountLines(std::string_view text) {
  int64_t feeds = 0;
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    ++feeds;
  return feeds > 0 ? feeds : std::ranges::count(text, '\r');
}

std::string_view Stripped(std::string_view cell) {
  const bool is_bare = cell.empty() || (cell.front() > ' ' && cell.back() > ' ');
  return is_bare ? cell : absl::StripAsciiWhitespace(cell);
}

double PlainNumber(std::string_view cell) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(cell.begin(), cell.end(), value);
  return error == std::errc() && end == cell.end() ? value : std::nan("");
}

// Adds the parser's rows, as consecutive lines.
void AddRows(const std::shared_ptr<arrow::csv::BlockParser>& parser, char separator,
             CsvBlock& block) {
  const size_t first = block.cells.size();
  const int width = parser->num_cols();
  block.memory.push_back(parser);
  block.cells.resize(first + (static_cast<size_t>(parser->num_rows()) * width));
  for (int column = 0; column < width; ++column) {
    size_t next = first + column;
    std::ignore = parser->VisitColumn(column, [&](const uint8_t* bytes, uint32_t size, auto...) {
      block.cells[std::exchange(next, next + width)] =
          Stripped({reinterpret_cast<const char*>(bytes), size});
      return arrow::Status::OK();
    });
  }
  for (int row = 0; row < parser->num_rows(); ++row) {
    const auto cells =
        std::span(block.cells).subspan(first + (static_cast<size_t>(row) * width), width);
    // Runs of spaces count as one separator.
    const size_t dropped = separator == ' ' ? std::ranges::remove(cells, "").size() : 0;
    block.rows.push_back({.line = block.lines + row,
                          .first = static_cast<size_t>(cells.data() - block.cells.data()),
                          .count = width - dropped});
  }
}

// Moves the first row of `text` into the block. Returns its text, or nothing if it is not whole.
std::string_view TakeRow(std::string_view& text, char separator, CsvBlock& block) {
  arrow::csv::ParseOptions dialect = DialectOf(separator);
  dialect.ignore_empty_lines = false;
  const auto parser = std::make_shared<arrow::csv::BlockParser>(
      arrow::default_memory_pool(), dialect, /*num_cols=*/-1, /*first_row=*/-1, /*max_num_rows=*/1);
  uint32_t size = 0;
  if (!parser->Parse(text, &size).ok() || size == 0) return {};
  const std::string_view row = text.substr(0, size);
  AddRows(parser, separator, block);
  block.lines += CountLines(row);
  text.remove_prefix(size);
  return row;
}

}  // namespace

CsvBlock CsvBlock::Of(std::string text, char separator) {
  if (separator == ' ') {  // So that aligned columns give rows of one width.
    const auto is_padding = [](char a, char b) { return b == ' ' && (a == ' ' || a == '\n'); };
    text.erase(std::ranges::unique(text, is_padding).begin(), text.end());
    text = absl::StripPrefix(text, " ");
  }
  CsvBlock block;
  arrow::csv::ParseOptions dialect = DialectOf(separator);
  dialect.quoting = text.contains('"');
  const auto parser = std::make_shared<arrow::csv::BlockParser>(
      dialect, /*num_cols=*/-1, /*first_row=*/-1, /*max_num_rows=*/INT32_MAX);
  // Arrow takes many rows at once only if they have one width, and counts no lines.
  if (uint32_t size = 0;
      parser->Parse(text, &size).ok() && parser->num_rows() == CountLines(text)) {
    AddRows(parser, separator, block);
    block.lines = parser->num_rows();
  } else {
    for (std::string_view rest = text; !TakeRow(rest, separator, block).empty();) continue;
  }
  block.numbers.resize(block.cells.size());
  std::ranges::transform(block.cells, block.numbers.begin(), PlainNumber);
  return block;
}

CsvBlock CsvBlock::FirstRows(std::string_view text, char separator, int64_t count) {
  CsvBlock block;
  while (std::ssize(block.rows) < count) {
    const std::string_view rest = text;
    absl::ConsumePrefix(&text, "#");  // NumPy's savetxt writes a header as a comment.
    if (TakeRow(text, separator, block).empty()) break;
    block.rows.back().text = rest.substr(0, rest.size() - text.size());
    if (absl::StripAsciiWhitespace(block.rows.back().text).empty()) block.rows.pop_back();
  }
  return block;
}

void RemoveSpacesBeforeQuotes(std::string& text, char separator) {
  if (separator == ' ' || !text.contains('"')) return;
  const char* spaces = separator == '\t' ? " +" : "[ \t]+";
  const RE2 pattern(absl::StrCat("(^|[\r\n", std::string(1, separator), "])", spaces, "\""),
                    RE2::Latin1);
  RE2::GlobalReplace(&text, pattern, R"(\1")");
}

size_t WholeRowsIn(std::string_view text, char separator) {
  arrow::csv::ParseOptions dialect = DialectOf(separator);
  dialect.newlines_in_values = text.contains('"');
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> rest;
  const arrow::Status status = arrow::csv::MakeChunker(dialect)->Process(
      std::make_shared<arrow::Buffer>(text), &whole, &rest);
  return status.ok() ? whole->size() : 0;
}

}  // namespace empower
