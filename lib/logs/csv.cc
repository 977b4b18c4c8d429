#include "lib/logs/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <deque>
#include <fstream>
#include <future>

#include "lib/base/json.h"
#include "lib/base/threads.h"
#include "lib/logs/csv_block.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

constexpr size_t kMaxRowBytes = 1 << 20;
constexpr size_t kHeadBytes = 4 * kMaxRowBytes;
constexpr size_t kBlockBytes = 1 << 18;

using Cells = std::span<const std::string_view>;

int64_t CountFilled(Cells cells) { return std::ssize(cells) - std::ranges::count(cells, ""); }

int64_t CountNumbers(Cells cells) {
  return std::ranges::count_if(cells,
                               [](std::string_view cell) { return ParseNumber(cell).has_value(); });
}

// As R, pandas, databases and spreadsheets write a missing value.
bool IsMissing(std::string_view cell) {
  static const LazyRE2 kMissing = {R"((?i)<?(n/?a|null|none)>?|#[a-z/0]+[!?]|#n/a|[?\-])"};
  return RE2::FullMatch(cell, *kMissing);
}

bool NamesAStateOrAction(std::string_view cell) {
  const Role role = ParseNumber(cell).has_value() ? Role::kUnknown : RoleOfColumn(cell);
  return role == Role::kObservation || role == Role::kAction;
}

// pandas names unnamed columns 0, 1, 2, ..., after an empty cell if it writes its index.
bool IsCounting(Cells cells) {
  const size_t first = !cells.empty() && cells[0].empty() ? 1 : 0;
  for (size_t i = first; i < cells.size(); ++i) {
    if (cells[i] != absl::StrCat(i - first)) return false;
  }
  return cells.size() > 1;
}

// The separator is the one that yields the most numbers. Commas must do clearly better than
// semicolons or tabs, since a decimal comma splits "1,5;2,5" too.
char ChooseSeparator(std::string_view head) {
  size_t end = 0;  // Of enough lines.
  for (int64_t line = 0; line < 8 * TableReader::kFirstRows && end < head.size(); ++line)
    end = std::min(head.find('\n', head.find_first_not_of("\r\n", end)), head.size() - 1) + 1;
  char chosen = ',';
  double best = 0;
  for (const char separator : {'\t', ';', ',', ' '}) {
    std::string text(head.substr(0, end));
    MoveQuotesToCellStarts(text, separator);
    const CsvBlock block = CsvBlock::FirstRows(text, separator, TableReader::kFirstRows);
    double numbers = 0;
    for (const CsvBlock::Row& row : block.rows) {
      if (row.count > 1) numbers += static_cast<double>(CountNumbers(block.CellsOf(row)));
    }
    if (numbers > 1.5 * best) std::tie(best, chosen) = std::pair(numbers, separator);
  }
  return chosen;
}

// Blocks are split on other threads, a few ahead of the one that is read.
class CsvReader final : public TableReader {
 public:
  absl::Status Open(const fs::path& path, Rules rules) {
    path_ = path;
    rules_ = rules;
    has_lines_ = true;
    if (fs::is_directory(path)) return Invalid(path_, " is a folder");
    file_.open(path, std::ios::binary);
    if (!file_) return absl::ErrnoToStatus(errno, "cannot open " + path_);
    RETURN_IF_ERROR(ReadMore(kHeadBytes));
    text_ = absl::StripPrefix(text_, "\xEF\xBB\xBF");
    separator_ = ChooseSeparator(text_);
    MoveQuotesToCellStarts(text_, separator_);
    head_ = CsvBlock::FirstRows(text_, separator_, kFirstRows);
    if (head_.rows.empty())
      return absl::StripAsciiWhitespace(text_).empty() ? Invalid(path_, " is empty") : EndlessRow();
    RETURN_IF_ERROR(FindHeader());
    // Those who separate with semicolons do so because of their decimal comma.
    has_decimal_commas_ = separator_ == ';' || rules == Rules::kFormer ||
                          std::ranges::any_of(head_.rows, [&](const CsvBlock::Row& row) {
                            return std::ranges::any_of(head_.CellsOf(row), HasDecimalComma);
                          });
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Next() override {
    while (true) {
      while (next_row_ == block_.rows.size()) {
        ASSIGN_OR_RETURN(const bool more, NextBlock());
        if (!more) return false;
      }
      const CsvBlock::Row& row = block_.rows[next_row_++];
      const int64_t expected = std::exchange(place_, block_line_ + row.line) + 1;
      if (names_.size() == 1 && place_ > expected && first_blank_line_ == 0)
        first_blank_line_ = expected;
      cells_ = block_.CellsOf(row);
      numbers_ = std::span(block_.numbers).subspan(row.first, row.count);
      if (!std::ranges::all_of(cells_, &std::string_view::empty)) break;
      // An empty line is a row only in a table of one column.
      if (first_blank_line_ == 0 && (names_.size() == 1 || cells_.size() > 1))
        first_blank_line_ = place_;
    }
    // Empty cells at the end may be there or not.
    while (cells_.size() > names_.size() && cells_.back().empty())
      cells_ = cells_.first(cells_.size() - 1);
    if (cells_.size() > names_.size()) {
      return Invalid(path_, ": line ", place_, " has ", cells_.size(), " cells, but there are ",
                     names_.size(), " columns");
    }
    if (cells_.size() < names_.size()) {
      padded_.assign_range(numbers_.first(cells_.size()));
      padded_.resize(names_.size(), std::nan(""));
      numbers_ = padded_;
    }
    return true;
  }

  std::string_view Text(int64_t column) const override { return CellOr(cells_, column); }

 protected:
  std::vector<std::string> FirstTexts(int64_t column) const override {
    std::vector<std::string> texts;
    texts.reserve(head_.rows.size());
    for (const CsvBlock::Row& row : head_.rows)
      texts.emplace_back(CellOr(head_.CellsOf(row), column));
    return texts;
  }

 private:
  static std::string_view CellOr(Cells cells, int64_t column) {
    return column < std::ssize(cells) ? cells[column] : "";
  }

  // Afterwards the text does not end within a CR LF, and the file's last line has its end.
  absl::Status ReadMore(size_t bytes) {
    const size_t had = text_.size();
    text_.resize(had + bytes);
    text_.resize(had + file_.read(&text_[had], static_cast<std::streamsize>(bytes)).gcount());
    if (file_.peek() == '\n') text_ += static_cast<char>(file_.get());
    if (file_.bad()) return absl::ErrnoToStatus(errno, "cannot read " + path_);
    if (!file_.good() && !text_.empty() && !text_.ends_with('\n') && !text_.ends_with('\r'))
      text_ += text_.contains('\r') && !text_.contains('\n') ? '\r' : '\n';
    if (text_.contains('\0')) return Invalid(path_, " is not UTF-8 text; save it as \"CSV UTF-8\"");
    return absl::OkStatus();
  }

  absl::Status EndlessRow() const {
    return Invalid(path_, ": line ", block_line_,
                   text_.contains('"') ? " has a quote that is never closed" : " is over 1 MiB");
  }

  // The header is the first full row that names an observation or an action, or else the last row
  // of words before the first row of numbers. Takes it and all before it from the text and the
  // head.
  absl::Status FindHeader() {
    int64_t widest = 2;
    for (const CsvBlock::Row& row : head_.rows)
      widest = std::max(widest, CountFilled(head_.CellsOf(row)));
    std::span<const CsvBlock::Row> rest = head_.rows;
    int64_t named = 0;
    for (bool certain = false; !certain && !rest.empty(); rest = rest.subspan(1)) {
      const Cells cells = head_.CellsOf(rest[0]);
      const int64_t filled = CountFilled(cells);
      certain = filled >= std::max<int64_t>(widest - 1, 2) &&
                std::ranges::any_of(cells, NamesAStateOrAction);
      const bool from_pandas =
          !has_header_ && IsCounting(cells) && rest.size() > 1 && rest[1].text.contains('.');
      const int64_t values = CountNumbers(cells) + std::ranges::count_if(cells, IsMissing);
      // Beside remarks, numbers may be few. Below a whole header, one is enough.
      const bool numbers = 2 * values > filled || (values > 0 && widest > 2 && named == widest);
      if (numbers && !certain && !from_pandas && !rest[0].text.starts_with('#')) break;
      first_blank_line_ = filled == 0 ? rest[0].line + 1 : 0;
      if (filled == 0) continue;
      names_.clear();
      for (const std::string_view cell : cells) names_.push_back(AsUtf8(std::string(cell)));
      named = filled;
      has_header_ = true;
      header_may_be_data_ =
          from_pandas ? !cells[0].empty() && cells.size() <= 4 : !certain && 2 * values == filled;
    }
    const int64_t passed = std::ssize(head_.rows) - std::ssize(rest);
    if (!has_header_ && rest.empty()) return Invalid(path_, " is empty");
    if (passed == kFirstRows)
      return Invalid(path_, " has no row of numbers among its first ", kFirstRows);
    if (!has_header_) names_.resize(rest[0].count);
    if (passed > 0) {
      const CsvBlock::Row& last = head_.rows[passed - 1];
      block_line_ = 1 + last.line + CsvBlock::FirstRows(last.text, separator_, 1).lines;
      place_ = block_line_ - 1;
      text_.erase(0, last.text.end() - text_.data());
    }
    head_.rows.erase(head_.rows.begin(), head_.rows.begin() + passed);
    return absl::OkStatus();
  }

  // The whole rows among the next bytes; none at the end, or at a row that does not end.
  absl::StatusOr<std::string> TakeRows() {
    for (size_t bytes = kBlockBytes; bytes <= kMaxRowBytes; bytes *= 2) {
      if (text_.size() <= bytes && file_.good()) {
        RETURN_IF_ERROR(ReadMore(bytes));
        MoveQuotesToCellStarts(text_, separator_);
      }
      const size_t size = WholeRowsIn(text_, bytes, separator_);
      if (size == 0) continue;
      std::string rows = text_.substr(0, size);
      text_.erase(0, size);
      return rows;
    }
    return "";
  }

  absl::StatusOr<bool> NextBlock() {
    block_line_ += std::exchange(block_, {}).lines;
    next_row_ = 0;
    while (std::ssize(ahead_) <= std::min(AvailableCores(), 8)) {
      ASSIGN_OR_RETURN(std::string rows, TakeRows());
      if (rows.empty()) break;
      ahead_.push_back(std::async(std::launch::async, CsvBlock::Of, std::move(rows), separator_));
    }
    if (ahead_.empty()) return text_.empty() ? absl::StatusOr<bool>(false) : EndlessRow();
    block_ = ahead_.front().get();
    ahead_.pop_front();
    return true;
  }

  std::ifstream file_;
  std::string text_;  // Read, but not yet in a block. It starts with a row.
  char separator_ = ',';
  CsvBlock head_;  // The first rows below the header.
  std::deque<std::future<CsvBlock>> ahead_;
  CsvBlock block_;
  int64_t block_line_ = 1;
  size_t next_row_ = 0;
  Cells cells_;
  std::vector<double> padded_;  // The numbers of a short row.
};

}  // namespace

absl::StatusOr<std::unique_ptr<TableReader>> OpenCsv(const fs::path& path, Rules rules) {
  auto reader = std::make_unique<CsvReader>();
  RETURN_IF_ERROR(reader->Open(path, rules));
  return reader;
}

}  // namespace empower
