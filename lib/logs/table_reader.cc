#include "lib/logs/table_reader.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace empower {

std::optional<double> ParseNumber(std::string_view text) {
  double value = 0;
  if (absl::SimpleAtod(text, &value) ||
      absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}, {"−", "-"}}), &value)) {
    return value;
  }
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  return std::nullopt;
}

bool HasDecimalComma(std::string_view cell) {
  static const LazyRE2 kThousands = {R"([+\-−]?[1-9]\d{0,2},\d{3})"};
  return cell.contains(',') && ParseNumber(cell).has_value() && !RE2::FullMatch(cell, *kThousands);
}

bool TableReader::StartsWithWords(int64_t column) const {
  static const LazyRE2 kNumeric = {R"([+\-−$€£]?\.?\d[\d.,]*\s*\S*)"};
  const std::vector<std::string> cells = FirstTexts(column);
  return !cells.empty() && std::ranges::none_of(cells, [](const std::string& cell) {
    return ParseNumber(cell).has_value() || RE2::FullMatch(cell, *kNumeric);
  });
}

bool TableReader::IsGap(int64_t column) const {
  static constexpr std::array<std::string_view, 5> kGaps = {"NA", "N/A", "<NA>", "null", "NULL"};
  if (!std::isnan(numbers_[column])) return false;
  return Text(column).empty() ||
         (rules_ == Rules::kCurrent && std::ranges::contains(kGaps, Text(column)));
}

bool TableReader::IsPlain(int64_t column) const {
  return std::isfinite(static_cast<float>(numbers_[column])) &&
         (decimal_mark_ == '.' || !Text(column).contains('.'));
}

absl::StatusOr<double> TableReader::Number(int64_t column, Gaps gaps) {
  if (IsPlain(column)) return numbers_[column];
  const std::optional<double> value = Peek(column);
  if (gaps == Gaps::kAllowed && (IsGap(column) || std::isnan(value.value_or(0))))
    return std::nan("");
  if (!value.has_value() || !std::isfinite(static_cast<float>(*value)))
    return Invalid(Where(column), " is '", Text(column).substr(0, 40), "', not a finite number");
  RETURN_IF_ERROR(CheckDecimalMark(column));
  return *value;
}

absl::Status TableReader::AddCells(const std::vector<int64_t>& columns, FloatRows& rows) {
  chosen_.resize(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    chosen_[i] = numbers_[columns[i]];
    if (IsPlain(columns[i])) continue;
    ASSIGN_OR_RETURN(chosen_[i], Number(columns[i], rows.gaps()));
  }
  return rows.Add(chosen_);
}

// 1.234 or 1,234 could be a thousand times either, unless the file has one decimal mark.
absl::Status TableReader::CheckDecimalMark(int64_t column) {
  const std::string_view text = Text(column);
  const auto* const mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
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

std::optional<double> TableReader::Peek(int64_t column) const {
  return std::isnan(numbers_[column]) ? ParseNumber(Text(column)) : numbers_[column];
}

std::string TableReader::Where(int64_t column) const {
  return absl::StrCat(path_, has_lines_ ? ": line " : ": row ", place_, ", column ",
                      names_[column].empty() ? absl::StrCat(column) : "'" + names_[column] + "'");
}

}  // namespace empower
