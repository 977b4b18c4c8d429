#include "lib/logs/csv_block.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/strings/substitute.h>
#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <arrow/memory_pool.h>
#include <fast_float/fast_float.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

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

[[gnu::flatten]] double PlainNumber(std::string_view cell) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(cell.begin(), cell.end(), value);
  return error == std::errc() && end == cell.end() ? value : std::nan("");
}

// The numbers of the lines that are not empty. `next` counts the line ends.
std::vector<int64_t> FilledLines(std::string_view text, int64_t& next) {
  std::vector<int64_t> lines;
  --next;
  for (const std::string_view line : absl::StrSplit(text, text.contains('\n') ? '\n' : '\r')) {
    ++next;
    if (line.find_first_not_of('\r') != std::string_view::npos) lines.push_back(next);
  }
  return lines;
}

void AddRows(const std::shared_ptr<arrow::csv::BlockParser>& parser,
             const std::vector<int64_t>& lines, char separator, CsvBlock& block) {
  const size_t first = block.cells.size();
  const int width = parser->num_cols();
  block.memory.push_back(parser);
  block.cells.resize(first + (static_cast<size_t>(parser->num_rows()) * width));
  block.numbers.resize(block.cells.size());
  for (int column = 0; column < width; ++column) {
    size_t next = first + column;
    std::ignore = parser->VisitColumn(column, [&](const uint8_t* bytes, uint32_t size, auto...) {
      const std::string_view cell = Stripped({reinterpret_cast<const char*>(bytes), size});
      block.cells[next] = cell;
      block.numbers[std::exchange(next, next + width)] = PlainNumber(cell);
      return arrow::Status::OK();
    });
  }
  for (int row = 0; row < parser->num_rows(); ++row) {
    const size_t start = first + (static_cast<size_t>(row) * width);
    const auto cells = std::span(block.cells).subspan(start, width);
    // Runs of spaces count as one separator.
    const size_t dropped = separator == ' ' ? std::ranges::remove(cells, "").size() : 0;
    if (dropped > 0) std::ranges::transform(cells, &block.numbers[start], PlainNumber);
    block.rows.push_back({.line = lines[row], .first = start, .count = width - dropped});
  }
}

// The length of the first row with its line's end, or 0 if it is not whole.
size_t FirstRowIn(std::string_view text, char separator) {
  arrow::csv::BlockParser parser(DialectOf(separator), /*num_cols=*/-1, /*first_row=*/-1,
                                 /*max_num_rows=*/1);
  uint32_t size = 0;
  return parser.Parse(text, &size).ok() ? size : 0;
}

// Arrow takes many rows at once only if they have one width, and counts no lines. So text with
// other rows, or with a line break in a cell, is halved until it has none.
void AddAllRows(std::string_view text, char separator, CsvBlock& block) {
  const std::string_view empty_lines = text.substr(0, text.find_first_not_of("\r\n"));
  block.lines += CountLines(empty_lines);
  text.remove_prefix(empty_lines.size());
  if (text.empty()) return;
  arrow::csv::ParseOptions dialect = DialectOf(separator);
  dialect.quoting = text.contains('"');
  const auto parser = std::make_shared<arrow::csv::BlockParser>(
      dialect, /*num_cols=*/-1, /*first_row=*/-1, /*max_num_rows=*/INT32_MAX);
  if (uint32_t size = 0; parser->Parse(text, &size).ok()) {
    int64_t end = block.lines;
    const std::vector<int64_t> lines = FilledLines(text, end);
    if (parser->num_rows() == std::ssize(lines) || parser->num_rows() <= 1) {
      if (parser->num_rows() > 0) AddRows(parser, lines, separator, block);
      block.lines = end;
      return;
    }
  }
  size_t half = WholeRowsIn(text, text.size() / 2, separator);
  if (half == 0) half = FirstRowIn(text, separator);
  if (half == 0 || half == text.size())
    throw std::runtime_error("Arrow cannot split a row of the CSV file");
  AddAllRows(text.substr(0, half), separator, block);
  AddAllRows(text.substr(half), separator, block);
}

}  // namespace

CsvBlock CsvBlock::Of(std::string text, char separator) {
  if (separator == ' ') {  // So that aligned columns give rows of one width.
    const auto is_padding = [](char a, char b) { return b == ' ' && (a == ' ' || a == '\n'); };
    text.erase(std::ranges::unique(text, is_padding).begin(), text.end());
    text = absl::StripPrefix(text, " ");
  }
  CsvBlock block;
  AddAllRows(text, separator, block);
  return block;
}

CsvBlock CsvBlock::FirstRows(std::string_view text, char separator, int64_t count) {
  CsvBlock block;
  while (std::ssize(block.rows) < count) {
    const size_t filled = std::min(text.find_first_not_of(" \t\r\n"), text.size());
    const size_t blank = text.substr(0, filled).find_last_of("\r\n") + 1;
    block.lines += CountLines(text.substr(0, blank));
    text.remove_prefix(blank);
    // NumPy's savetxt writes a header as a comment.
    const size_t mark =
        text.starts_with('#') && !text.starts_with("#\n") && !text.starts_with("#\r") ? 1 : 0;
    const size_t size = FirstRowIn(text.substr(mark), separator);
    if (size == 0) break;
    AddAllRows(text.substr(mark, size), separator, block);
    block.rows.back().text = text.substr(0, mark + size);
    text.remove_prefix(mark + size);
  }
  return block;
}

void MoveQuotesToCellStarts(std::string& text, char separator) {
  std::string before = " \t,;#";
  std::erase(before, separator);
  if (!text.contains('"') ||
      !RE2::PartialMatch(text, RE2(absl::StrCat("[", before, "]\""), RE2::Latin1)))
    return;
  // Quoted cells match too, so that nothing within them does.
  const RE2 cell(absl::Substitute(R"re((^#?|[\r\n]#?|[$0])([^"\r\n$0]*[$1])?"((?:[^"]|"")*)")re",
                                  separator, before),
                 RE2::Latin1);
  RE2::GlobalReplace(&text, cell, R"(\1"\2\3")");
}

size_t WholeRowsIn(std::string_view all, size_t most, char separator) {
  const std::string_view text = all.substr(0, most);
  arrow::csv::ParseOptions dialect = DialectOf(separator);
  dialect.newlines_in_values = text.contains('"');
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> rest;
  const arrow::Status status = arrow::csv::MakeChunker(dialect)->Process(
      std::make_shared<arrow::Buffer>(text), &whole, &rest);
  const size_t size = status.ok() ? whole->size() : 0;
  return size > 0 && all.substr(size - 1).starts_with("\r\n") ? size + 1 : size;
}

}  // namespace empower
