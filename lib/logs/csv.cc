#include "lib/logs/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>

#include "lib/base/json.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

constexpr size_t kMaxRowBytes = 1 << 20;
constexpr size_t kRowsAhead = 32;

// Whether a quote after `before` opens one. That of 2" does not.
bool OpensQuote(std::string_view before, Rules rules) {
  return rules == Rules::kFormer || before.empty() ||
         std::string_view(",;\t \"#\xBF").contains(before.back());  // The last ends a BOM.
}

size_t EndOfCell(std::string_view text, size_t at, char separator, bool has_quotes, Rules rules) {
  if (!has_quotes) return std::min(text.find(separator, at), text.size());
  for (bool quoted = false; at < text.size() && (quoted || text[at] != separator); ++at) {
    if (text[at] == '"') quoted = !quoted && OpensQuote(text.substr(0, at), rules);
  }
  return at;
}

// Reuses the strings in `cells`. Runs of spaces count as one separator.
void Split(std::string_view text, char separator, Rules rules, std::vector<std::string>& cells) {
  if (separator == ' ') text = absl::StripAsciiWhitespace(text);
  const bool has_quotes = text.contains('"');
  size_t count = 0;
  for (size_t begin = 0, end = 0; end <= text.size(); ++end) {
    end = EndOfCell(text, begin, separator, has_quotes, rules);
    std::string_view cell = absl::StripAsciiWhitespace(text.substr(begin, end - begin));
    begin = end + 1;
    if (separator == ' ' && cell.empty()) continue;
    if (count == cells.size()) cells.emplace_back();
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = absl::StripAsciiWhitespace(cell.substr(1, cell.size() - 2));
      cells[count++] = absl::StrReplaceAll(cell, {{"\"\"", "\""}});
    } else {
      cells[count++] = cell;
    }
  }
  cells.resize(count);
}

std::optional<double> ParseNumber(const std::string& text) {
  double value = 0;
  // The plain form, which is far quicker to parse.
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  if (absl::SimpleAtod(text, &value) ||
      absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}, {"−", "-"}}), &value)) {
    return value;
  }
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  return std::nullopt;
}

int64_t CountFilled(const std::vector<std::string>& cells) {
  return std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
}

int64_t CountNumbers(const std::vector<std::string>& cells) {
  return std::ranges::count_if(
      cells, [](const std::string& cell) { return ParseNumber(cell).has_value(); });
}

// As R, pandas, databases and spreadsheets write a missing value.
bool IsMissing(const std::string& cell) {
  static const LazyRE2 kMissing = {R"((?i)<?(n/?a|null|none)>?|#[a-z/0]+[!?]|#n/a|[?\-])"};
  return RE2::FullMatch(cell, *kMissing);
}

// Whether a number has a comma that cannot be one between thousands, as that of 1,200 can.
bool HasDecimalComma(const std::string& cell) {
  static const LazyRE2 kThousands = {R"([+\-−]?[1-9]\d{0,2},\d{3})"};
  return cell.contains(',') && ParseNumber(cell).has_value() && !RE2::FullMatch(cell, *kThousands);
}

bool NamesAStateOrAction(const std::string& cell) {
  const Role role = ParseNumber(cell).has_value() ? Role::kUnknown : RoleOfColumn(cell);
  return role == Role::kObservation || role == Role::kAction;
}

// pandas names unnamed columns 0, 1, 2, ..., after an empty cell if it writes its index.
bool IsCounting(const std::vector<std::string>& cells) {
  const size_t first = !cells.empty() && cells[0].empty() ? 1 : 0;
  for (size_t i = first; i < cells.size(); ++i) {
    if (cells[i] != absl::StrCat(i - first)) return false;
  }
  return cells.size() > 1;
}

}  // namespace

absl::StatusOr<CsvReader> CsvReader::Open(const fs::path& path, Rules rules) {
  CsvReader reader;
  reader.path_ = path;
  reader.rules_ = rules;
  if (fs::is_directory(path)) return Invalid(path.string(), " is a folder");
  reader.file_.open(path, std::ios::binary);
  if (!reader.file_) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  RETURN_IF_ERROR(reader.ReadAhead());
  reader.ChooseSeparator();
  RETURN_IF_ERROR(reader.FindHeader());
  // Those who separate with semicolons do so because of their decimal comma.
  reader.has_decimal_commas_ = reader.separator_ == ';' || rules == Rules::kFormer ||
                               std::ranges::any_of(reader.ahead_, [](const Row& row) {
                                 return std::ranges::any_of(row.cells, HasDecimalComma);
                               });
  return reader;
}

absl::StatusOr<bool> CsvReader::ReadRow(Row& row) {
  std::streambuf& input = *file_.rdbuf();
  row.line = line_;
  row.text.clear();
  bool quoted = false;
  for (int letter = input.sbumpc(); letter != EOF; letter = input.sbumpc()) {
    if (letter == '\r' && input.sgetc() == '\n') continue;
    if (letter == '\r' || letter == '\n') {
      ++line_;
      if (!quoted) return true;
    }
    if (letter == 0) return Invalid(path_, " is not UTF-8 text; save it as \"CSV UTF-8\"");
    if (letter == '"') quoted = !quoted && OpensQuote(row.text, rules_);
    row.text.push_back(static_cast<char>(letter));
    if (row.text.size() > kMaxRowBytes) break;
  }
  if (quoted) return Invalid(path_, ": line ", row.line, " has a quote that is never closed");
  if (row.text.size() > kMaxRowBytes) return Invalid(path_, ": line ", row.line, " is over 1 MiB");
  return !row.text.empty();
}

absl::Status CsvReader::ReadAhead() {
  for (Row row; ahead_.size() < kRowsAhead;) {
    ASSIGN_OR_RETURN(const bool more, ReadRow(row));
    if (!more) break;
    if (row.line == 1) row.text = absl::StripPrefix(row.text, "\xEF\xBB\xBF");
    if (!absl::StripAsciiWhitespace(row.text).empty()) ahead_.push_back(row);
  }
  return absl::OkStatus();
}

// The separator is the one that yields the most numbers. Commas must do clearly better than
// semicolons or tabs, since a decimal comma splits "1,5;2,5" too.
void CsvReader::ChooseSeparator() {
  double best = 0;
  for (const char separator : {'\t', ';', ',', ' '}) {
    double numbers = 0;
    for (Row& row : ahead_) {
      Split(row.text, separator, rules_, row.cells);
      if (row.cells.size() > 1) numbers += static_cast<double>(CountNumbers(row.cells));
    }
    if (numbers > 1.5 * best) std::tie(best, separator_) = std::pair(numbers, separator);
  }
}

// The header is the first full row that names an observation or an action, or else the last row of
// words before the first row of numbers.
absl::Status CsvReader::FindHeader() {
  int64_t widest = 2;
  for (Row& row : ahead_) {
    // NumPy's savetxt writes a header as a comment.
    Split(absl::StripPrefix(row.text, "#"), separator_, rules_, row.cells);
    widest = std::max(widest, CountFilled(row.cells));
  }
  for (bool certain = false; !certain && !ahead_.empty(); ahead_.pop_front()) {
    const Row& row = ahead_.front();
    certain = CountFilled(row.cells) >= std::max<int64_t>(widest - 1, 2) &&
              std::ranges::any_of(row.cells, NamesAStateOrAction);
    const bool from_pandas =
        !has_header_ && IsCounting(row.cells) && ahead_.size() > 1 && ahead_[1].text.contains('.');
    const int64_t values = CountNumbers(row.cells) + std::ranges::count_if(row.cells, IsMissing);
    // Beside remarks, numbers may be few. Below a whole header, one is enough.
    const bool numbers = 2 * values > CountFilled(row.cells) ||
                         (values > 0 && widest > 2 && CountFilled(names_) == widest);
    if (numbers && !certain && !from_pandas && !row.text.starts_with('#')) break;
    if (CountFilled(row.cells) == 0) {
      first_blank_line_ = row.line;
      continue;
    }
    first_blank_line_ = 0;
    names_.resize(row.cells.size());
    std::ranges::transform(row.cells, names_.begin(), AsUtf8);
    has_header_ = true;
    row_.line = row.line;
    header_may_be_data_ = from_pandas ? !row.cells[0].empty() && row.cells.size() <= 4
                                      : !certain && 2 * values == CountFilled(row.cells);
  }
  if (!has_header_ && ahead_.empty()) return Invalid(path_, " is empty");
  if (ahead_.empty() && file_.peek() != EOF) {
    return Invalid(path_, " has no row of numbers among its first ", kRowsAhead);
  }
  if (!has_header_) names_.resize(ahead_.front().cells.size());
  return absl::OkStatus();
}

bool CsvReader::StartsWithWords(int64_t column) const {
  static const LazyRE2 kNumeric = {R"([+\-−$€£]?\.?\d[\d.,]*\s*\S*)"};
  return !ahead_.empty() && std::ranges::all_of(ahead_, [&](const Row& row) {
    if (column >= std::ssize(row.cells)) return true;
    const std::string& cell = row.cells[column];
    return !ParseNumber(cell).has_value() && !RE2::FullMatch(cell, *kNumeric);
  });
}

absl::StatusOr<bool> CsvReader::Next() {
  do {
    const int64_t expected = row_.line + 1;
    if (ahead_.empty()) {
      ASSIGN_OR_RETURN(const bool more, ReadRow(row_));
      if (!more) return false;
    } else {
      row_ = std::move(ahead_.front());
      ahead_.pop_front();
    }
    Split(row_.text, separator_, rules_, row_.cells);
    // An empty line is a row only in a table of one column. Those read ahead are already gone.
    const bool blank = names_.size() == 1 ? row_.line > expected || CountFilled(row_.cells) == 0
                                          : row_.cells.size() > 1 && CountFilled(row_.cells) == 0;
    if (blank && first_blank_line_ == 0)
      first_blank_line_ = names_.size() == 1 ? expected : row_.line;
  } while (CountFilled(row_.cells) == 0);

  // Empty cells at the end may be there or not.
  while (row_.cells.size() > names_.size() && row_.cells.back().empty()) row_.cells.pop_back();
  if (row_.cells.size() > names_.size()) {
    return Invalid(path_, ": line ", row_.line, " has ", row_.cells.size(),
                   " cells, but there are ", names_.size(), " columns");
  }
  row_.cells.resize(names_.size());
  return true;
}

bool CsvReader::IsGap(int64_t column) const {
  static constexpr std::array<std::string_view, 5> kGaps = {"NA", "N/A", "<NA>", "null", "NULL"};
  return Text(column).empty() ||
         (rules_ == Rules::kCurrent && std::ranges::contains(kGaps, Text(column)));
}

absl::StatusOr<double> CsvReader::Number(int64_t column, Gaps gaps) {
  const std::string& text = Text(column);
  const std::optional<double> value = ParseNumber(text);
  if (gaps == Gaps::kAllowed && (IsGap(column) || std::isnan(value.value_or(0))))
    return std::nan("");
  if (!value.has_value() || !std::isfinite(static_cast<float>(*value))) {
    return Invalid(Where(column), " is '", text.substr(0, 40), "', not a finite number");
  }
  RETURN_IF_ERROR(CheckDecimalMark(column));
  return *value;
}

// 1.234 or 1,234 could be a thousand times either, unless the file has one decimal mark.
absl::Status CsvReader::CheckDecimalMark(int64_t column) {
  const std::string& text = Text(column);
  const auto mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (mark == text.end()) return absl::OkStatus();
  if (decimal_mark_ == 0) decimal_mark_ = *mark;
  if (decimal_mark_ != *mark) {
    return Invalid(Where(column), " is '", text, "', but earlier numbers have '",
                   std::string(1, decimal_mark_), "' as their decimal mark");
  }
  if (*mark == '.' || has_decimal_commas_) return absl::OkStatus();
  has_decimal_commas_ = HasDecimalComma(text);
  if (has_decimal_commas_) return absl::OkStatus();
  return Invalid(Where(column), " is '", text, "', whose comma may mark thousands or decimals;",
                 " save numbers without separators for thousands, and with a decimal point");
}

std::optional<double> CsvReader::Peek(int64_t column) const { return ParseNumber(Text(column)); }

std::string CsvReader::Where(int64_t column) const {
  return absl::StrCat(path_, ": line ", row_.line, ", column ",
                      names_[column].empty() ? absl::StrCat(column) : "'" + names_[column] + "'");
}

}  // namespace empower
