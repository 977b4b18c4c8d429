#include "lib/logs/table_log.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "lib/base/json.h"
#include "lib/base/matrix.h"
#include "lib/logs/labels.h"
#include "lib/logs/roles.h"
#include "lib/logs/table_columns.h"

namespace empower {
namespace {

using Indices = std::vector<int64_t>;

// Adds whether any of the columns holds `mark`, if there are any.
absl::Status AddFlag(TableReader& table, const Indices& columns, std::vector<bool>& flags,
                     double mark = 1) {
  if (!columns.empty()) flags.push_back(false);
  for (const int64_t column : columns) {
    ASSIGN_OR_RETURN(const double value, table.Number(column));
    if (mark == 1 && value != 0 && value != 1)
      return Invalid(table.Where(column), " is ", value, "; expected 0 or 1");
    if (value == mark) flags.back() = true;
  }
  return absl::OkStatus();
}

// Ids may be any text, and several columns make up one. Shorter ones sort first, as numbers do.
class IdCells {
 public:
  explicit IdCells(const Indices& columns) : columns_(columns), texts_(columns.size()) {}

  absl::Status Add(const TableReader& table) {
    bool changed = false;
    for (const auto [column, text] : std::views::zip(columns_, texts_)) {
      const std::string_view cell = table.Text(column);
      if (cell.empty()) return Invalid(table.Where(column), " is empty");
      changed = changed || cell != text;
      if (changed) text = cell;
    }
    if (changed) {
      std::string id;
      for (const std::string& text : texts_)
        absl::StrAppend(&id, absl::Dec(text.size(), absl::kZeroPad7), text);
      labels_.Add(id);
    } else if (!columns_.empty()) {
      labels_.RepeatLast();
    }
    return absl::OkStatus();
  }

  void MoveInto(Log& log) {
    log.episode_ids = labels_.Ids();
    log.episodes = labels_.Take();
  }

 private:
  Indices columns_;
  std::vector<std::string> texts_;  // Of the last row.
  Labels<std::string> labels_;
};

// A number, the seconds of a date and time in ISO order, or NaN.
double TimeIn(const TableReader& table, int64_t column) {
  if (const std::optional<double> number = table.Peek(column)) return *number;
  const std::string text = absl::StrReplaceAll(table.Text(column), {{"T", " "}});
  for (const char* format : {"%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S%Ez", "%Y-%m-%d %H:%M"}) {
    if (absl::Time time; absl::ParseTime(format, text, &time, nullptr))
      return absl::ToDoubleSeconds(time - absl::UnixEpoch());
  }
  return std::nan("");
}

// `T` is as often a temperature. A time mostly runs one way, or counts steps from 0 or 1.
bool BehavesLikeTime(const std::vector<double>& values, bool may_fall) {
  int64_t rises = 0;
  int64_t falls = 0;
  for (const auto [from, to] : std::views::pairwise(values)) {
    if (std::isnan(from)) return true;
    rises += to > from ? 1 : 0;
    falls += to < from ? 1 : 0;
  }
  const auto is_count = [](double value) { return value >= 0 && value == std::round(value); };
  return 4 * falls <= rises || (may_fall && 4 * rises <= falls) ||
         (std::ranges::all_of(values, is_count) && std::ranges::min(values) <= 1);
}

// Adds the value of a column that is only evidence, if there is just one.
void AddEvidence(const TableReader& table, const Indices& columns, std::vector<float>& values) {
  if (columns.size() == 1)
    values.push_back(static_cast<float>(table.Peek(columns[0]).value_or(std::nan(""))));
}

// Gathers actions, which are numbers or else one column of names such as "left".
class ActionCells {
 public:
  explicit ActionCells(const Indices& columns)
      : columns_(columns), rows_(std::ssize(columns), Gaps::kAllowed) {}

  absl::Status Add(TableReader& table) {
    if (columns_.size() > 1 || numeric_) return table.AddCells(columns_, rows_);
    const int64_t column = columns_[0];
    const std::optional<double> number = table.Peek(column);
    const bool gap = table.IsGap(column) || std::isnan(number.value_or(0));
    if (gap || (number.has_value() && numbers_.empty())) {
      numeric_ = !gap;
      return table.AddCells(columns_, rows_);
    }
    if (number.has_value()) {
      return Invalid(table.Where(column), " is a number, but earlier actions are names such as '",
                     numbers_.begin()->first.substr(0, 40), "'");
    }
    const double index =
        numbers_.emplace(absl::AsciiStrToLower(table.Text(column)), numbers_.size()).first->second;
    if (index == static_cast<double>(names_.size()))
      names_.push_back(AsUtf8(std::string(table.Text(column))));
    if (std::ssize(names_) > kMaxChoices) {
      return Invalid(table.Where(column), " is beyond the limit of ", kMaxChoices,
                     " named actions");
    }
    return rows_.Add({&index, 1});
  }

  // Names are numbered in alphabetical order, so that every log of one system agrees.
  absl::Status MoveInto(Log& log) {
    RETURN_IF_ERROR(rows_.CheckPrecision());
    log.actions = rows_.Take();
    std::vector<float> sorted(numbers_.size());
    for (const auto& [name, index] : numbers_) {
      sorted[static_cast<size_t>(index)] = static_cast<float>(log.action_names.size());
      log.action_names.push_back(names_[static_cast<size_t>(index)]);
    }
    for (float& action : log.actions.values) {
      if (!sorted.empty() && !std::isnan(action)) action = sorted[static_cast<size_t>(action)];
    }
    return absl::OkStatus();
  }

 private:
  Indices columns_;
  FloatRows rows_;
  bool numeric_ = false;
  std::map<std::string, double> numbers_;  // By lower-case name, in order of appearance.
  std::vector<std::string> names_;         // As first written.
};

// What reading a table showed about the columns that names alone leave open.
struct Doubts {
  std::vector<double> t;  // The column `t` or `T`, if it might be an observation.
  std::map<int64_t, int64_t> numbers_in_remarks;  // By column.
};

absl::StatusOr<Log> ReadRows(TableReader& table, const TableColumns& columns, double end_mark,
                             Doubts& doubts) {
  const std::vector<std::string>& names = table.names();
  const auto t = std::ranges::find(
      names, "t", [](std::string_view name) { return absl::AsciiStrToLower(name); });
  Log log{.has_lines = table.has_lines()};
  FloatRows observations(std::ssize(columns.observations));
  ActionCells actions(columns.actions);
  FloatRows next(std::max<int64_t>(std::ssize(columns.next_observations), 1));
  IdCells episodes(columns.episodes);
  while (true) {
    ASSIGN_OR_RETURN(const bool more, table.Next());
    if (!more) break;
    log.places.push_back(table.place());
    RETURN_IF_ERROR(table.AddCells(columns.observations, observations));
    RETURN_IF_ERROR(actions.Add(table));
    if (!columns.next_observations.empty())
      RETURN_IF_ERROR(table.AddCells(columns.next_observations, next));
    RETURN_IF_ERROR(AddFlag(table, columns.terminals, log.terminals, end_mark));
    RETURN_IF_ERROR(AddFlag(table, columns.timeouts, log.timeouts));
    RETURN_IF_ERROR(AddFlag(table, columns.starts, log.starts));
    RETURN_IF_ERROR(episodes.Add(table));
    AddEvidence(table, columns.rewards, log.rewards);
    AddEvidence(table, columns.successes, log.successes);
    AddEvidence(table, columns.masks, log.masks);
    for (const int64_t column : columns.clock) log.clock.values.push_back(TimeIn(table, column));
    for (const int64_t column : columns.remarks)
      doubts.numbers_in_remarks[column] += table.Peek(column).has_value() ? 1 : 0;
    if (t != names.end()) doubts.t.push_back(TimeIn(table, t - names.begin()));
  }
  RETURN_IF_ERROR(Within(table.path() + ": observations", observations.CheckPrecision()));
  RETURN_IF_ERROR(Within(table.path() + ": actions", actions.MoveInto(log)));
  log.observations = observations.Take();
  log.next_observations = next.Take();
  episodes.MoveInto(log);
  return log;
}

absl::StatusOr<Log> ReadTable(const TableOpener& open, const DataOptions& options,
                              bool t_is_state) {
  ASSIGN_OR_RETURN(const std::unique_ptr<TableReader> opened, open());
  TableReader& table = *opened;
  const std::string& path = table.path();
  const std::vector<std::string>& names = table.names();
  // A vector of embeddings may be there without being used.
  if (const int64_t most = table.has_lines() ? kMaxColumns : 4 * kMaxColumns;
      std::ssize(names) > most)
    return Invalid(path, " has more than the limit of ", most, " columns");
  ASSIGN_OR_RETURN(const TableColumns columns,
                   Within(path, TableColumns::Of(table, options, t_is_state)));
  if (columns.actions.empty() || columns.observations.empty()) {
    const char* missing = columns.actions.empty() ? "actions" : "observations";
    return Invalid(path, ": no columns are named like ", missing, "; list them with --", missing,
                   ". The header has: ", absl::StrJoin(names, ", ").substr(0, 400));
  }
  ASSIGN_OR_RETURN(std::vector<std::string> notes, Within(path, columns.Notes(names)));
  ASSIGN_OR_RETURN(const EndMark mark, EndMark::Parse(options.ends));
  Doubts doubts;
  ASSIGN_OR_RETURN(Log log, ReadRows(table, columns, mark.value, doubts));
  if (!t_is_state && options.rules == Rules::kCurrent && options.clock.empty() &&
      !BehavesLikeTime(doubts.t, /*may_fall=*/std::ranges::contains(names, "t"))) {
    return ReadTable(open, options, /*t_is_state=*/true);
  }
  if (std::ranges::all_of(columns.episodes,
                          [&](int64_t id) { return absl::StartsWithIgnoreCase(names[id], "env"); }))
    log.episode_ids = {};
  log.notes = std::move(notes);
  log.NoteLeftOut(table.left_out());
  if (table.has_header()) {
    log.observation_names = NamesOf(columns.observations, names);
    log.action_columns = NamesOf(columns.actions, names);
  }
  for (const int64_t column : columns.clock) {
    log.clock.name = names[column].empty() ? absl::StrCat(column) : names[column];
    log.clock.counts_steps = RoleOfColumn(names[column]) == Role::kStep;
  }
  for (const auto [column, numbers] : doubts.numbers_in_remarks) {
    if (4 * numbers > log.rows()) {
      return Invalid(path, ": column '", names[column], "' has numbers, but not in its",
                     " first rows. Fill them in, or list the others with --observations");
    }
    log.judgements.push_back(
        absl::StrCat("'", names[column], "' holds no numbers, and was left out"));
  }
  return log;
}

}  // namespace

absl::StatusOr<Log> ReadTableLog(const TableOpener& open, const DataOptions& options) {
  return ReadTable(open, options, /*t_is_state=*/false);
}

}  // namespace empower
