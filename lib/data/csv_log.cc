#include "lib/data/csv_log.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "lib/base/json.h"
#include "lib/base/matrix.h"
#include "lib/data/roles.h"

namespace empower {
namespace {

using Indices = std::vector<int64_t>;

// In the file's order, unless all are one word and a number: then "obs_2" comes before "obs_10".
Indices ColumnsOf(Role role, const std::vector<std::string>& names) {
  Indices columns;
  std::map<int64_t, int64_t> by_number;
  std::set<std::string> stems;
  for (int64_t column = 0; column < std::ssize(names); ++column) {
    if (RoleOfColumn(names[column]) != role) continue;
    columns.push_back(column);
    std::string stem;
    if (int64_t number = 0; RE2::FullMatch(names[column], R"((\D*)(\d+)\]?)", &stem, &number)) {
      stems.insert(stem);
      by_number[number] = column;
    }
  }
  if (stems.size() == 1 && by_number.size() == columns.size()) {
    std::ranges::transform(by_number, columns.begin(),
                           [](const auto& entry) { return entry.second; });
  }
  return columns;
}

std::vector<std::string> NamesOf(const Indices& columns, const std::vector<std::string>& names) {
  std::vector<std::string> chosen;
  for (const int64_t column : columns) chosen.push_back(names[column]);
  return chosen;
}

// For each observation column, the one that has "next" added to its name. Without such names, all
// next columns in order.
Indices NextColumns(const Indices& observations, const std::vector<std::string>& names) {
  const auto without_next = [](const std::string& name) {
    std::string plain = absl::AsciiStrToLower(name);
    RE2::GlobalReplace(&plain, R"(next|[_ .\-\[\]])", "");
    return plain;
  };
  Indices all = ColumnsOf(Role::kNextObservation, names);
  Indices paired;
  for (const int64_t column : observations) {
    const auto partner = std::ranges::find(all, without_next(names[column]), [&](int64_t other) {
      return without_next(names[other]);
    });
    if (partner == all.end()) return all;
    paired.push_back(*partner);
  }
  return paired;
}

struct Plan {
  Indices observations;
  Indices actions;
  Indices next_observations;
  Indices terminals;
  Indices timeouts;
  Indices starts;
  Indices episodes;
  Indices rewards;
  Indices successes;

  static absl::StatusOr<Plan> For(const std::vector<std::string>& names,
                                  const DataOptions& options);
  absl::StatusOr<std::vector<std::string>> Notes(const std::vector<std::string>& names) const;
};

absl::StatusOr<Plan> Plan::For(const std::vector<std::string>& names, const DataOptions& options) {
  Plan plan;
  ASSIGN_OR_RETURN(plan.observations,
                   Within("--observations", ParseColumns(options.observations, names)));
  ASSIGN_OR_RETURN(plan.actions, Within("--actions", ParseColumns(options.actions, names)));
  ASSIGN_OR_RETURN(plan.episodes, Within("--episode-ids", ParseColumns(options.episodes, names)));
  std::vector<std::string> rest = names;
  for (const Indices* chosen : {&plan.observations, &plan.actions, &plan.episodes}) {
    for (const int64_t column : *chosen) rest[column].clear();
  }
  if (plan.observations.empty()) plan.observations = ObservationColumns(rest);
  if (plan.actions.empty()) plan.actions = ColumnsOf(Role::kAction, rest);
  if (plan.episodes.empty()) plan.episodes = ColumnsOf(Role::kEpisode, rest);
  plan.next_observations = NextColumns(plan.observations, names);
  plan.terminals = ColumnsOf(Role::kTerminal, rest);
  plan.timeouts = ColumnsOf(Role::kTimeout, rest);
  plan.starts = ColumnsOf(Role::kStart, rest);
  plan.rewards = ColumnsOf(Role::kReward, rest);
  plan.successes = ColumnsOf(Role::kSuccess, rest);
  if (plan.actions.empty() || plan.observations.empty()) {
    const char* missing = plan.actions.empty() ? "actions" : "observations";
    return Invalid("no columns are named like ", missing, "; list them with --", missing,
                   ". The header has: ", absl::StrJoin(names, ", ").substr(0, 400));
  }
  return plan;
}

// Also refuses a name that is used and stands twice, which is ambiguous.
absl::StatusOr<std::vector<std::string>> Plan::Notes(const std::vector<std::string>& names) const {
  std::vector<std::string> notes;
  std::vector<std::string> unused = names;
  for (const auto& [what, columns] :
       {std::pair("observations", &observations), std::pair("actions", &actions),
        std::pair("next observations", &next_observations), std::pair("terminals", &terminals),
        std::pair("timeouts", &timeouts), std::pair("first rows", &starts),
        std::pair("episode ids", &episodes)}) {
    for (const int64_t column : *columns) {
      if (!names[column].empty() && std::ranges::count(names, names[column]) > 1) {
        return Invalid("the header has '", names[column], "' twice");
      }
      unused[column].clear();
    }
    if (!columns->empty()) {
      notes.push_back(absl::StrCat(what, ": ", absl::StrJoin(NamesOf(*columns, names), ", ")));
    }
  }
  for (const Indices* evidence : {&rewards, &successes}) {
    if (evidence->size() == 1) unused[evidence->front()].clear();
  }
  std::erase(unused, "");
  if (!unused.empty()) notes.push_back("ignored: " + absl::StrJoin(unused, ", "));
  return notes;
}

// Adds whether any of the columns is set, if there are any.
absl::Status AddFlag(CsvReader& csv, const Indices& columns, std::vector<bool>& flags) {
  if (!columns.empty()) flags.push_back(false);
  for (const int64_t column : columns) {
    ASSIGN_OR_RETURN(const double value, csv.Number(column));
    if (value != 0 && value != 1)
      return Invalid(csv.Where(column), " is ", value, "; expected 0 or 1");
    if (value == 1) flags.back() = true;
  }
  return absl::OkStatus();
}

// Ids may be any text, and several columns make up one.
absl::Status AddLabel(const CsvReader& csv, const Indices& columns,
                      absl::flat_hash_map<std::string, int64_t>& numbers,
                      std::vector<int64_t>& labels) {
  std::string id;
  for (const int64_t column : columns) {
    if (csv.Text(column).empty()) return Invalid(csv.Where(column), " is empty");
    absl::StrAppend(&id, csv.Text(column), "\n");
  }
  if (!columns.empty()) labels.push_back(numbers.emplace(id, numbers.size()).first->second);
  return absl::OkStatus();
}

// Adds the value of a column that is only evidence, if there is just one.
void AddEvidence(const CsvReader& csv, const Indices& columns, std::vector<float>& values) {
  if (columns.size() == 1)
    values.push_back(static_cast<float>(csv.Peek(columns[0]).value_or(std::nan(""))));
}

// Gathers actions, which are numbers or else one column of names such as "left".
class ActionCells {
 public:
  explicit ActionCells(const Indices& columns)
      : columns_(columns), rows_(std::ssize(columns), Gaps::kAllowed) {}

  absl::Status Add(CsvReader& csv) {
    const int64_t column = columns_[0];
    const std::optional<double> number = csv.Peek(column);
    const bool gap = csv.Text(column).empty() || std::isnan(number.value_or(0));
    if (columns_.size() > 1 || gap || numeric_ || (number.has_value() && numbers_.empty())) {
      numeric_ = numeric_ || !gap;
      return AddCells(csv, columns_, rows_);
    }
    if (number.has_value()) {
      return Invalid(csv.Where(column), " is a number, but earlier actions are names such as '",
                     numbers_.begin()->first.substr(0, 40), "'");
    }
    const double index =
        numbers_.emplace(absl::AsciiStrToLower(csv.Text(column)), numbers_.size()).first->second;
    if (index == static_cast<double>(names_.size())) names_.push_back(AsUtf8(csv.Text(column)));
    if (std::ssize(names_) > kMaxChoices) {
      return Invalid(csv.Where(column), " is beyond the limit of ", kMaxChoices, " named actions");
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

}  // namespace

std::vector<int64_t> ObservationColumns(const std::vector<std::string>& names) {
  Indices named = ColumnsOf(Role::kObservation, names);
  if (!named.empty()) return named;
  Indices others = ColumnsOf(Role::kUnknown, names);
  // Unlike `success`, `is_success` may be part of the state as well as evidence on its end.
  for (const int64_t column : ColumnsOf(Role::kSuccess, names)) {
    if (absl::StartsWithIgnoreCase(names[column], "is")) others.push_back(column);
  }
  std::ranges::sort(others);
  return others;
}

absl::Status AddCells(CsvReader& csv, const std::vector<int64_t>& columns, FloatRows& rows) {
  absl::InlinedVector<double, 64> values;
  for (const int64_t column : columns) {
    ASSIGN_OR_RETURN(values.emplace_back(), csv.Number(column, rows.gaps()));
  }
  return rows.Add(values);
}

absl::StatusOr<Log> ReadCsvLog(const fs::path& path, const DataOptions& options) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(path));
  if (std::ssize(csv.names()) > kMaxColumns) {
    return Invalid(path.string(), " has more than the limit of ", kMaxColumns, " columns");
  }
  ASSIGN_OR_RETURN(const Plan plan, Within(path.string(), Plan::For(csv.names(), options)));
  Log log;
  if (csv.has_header()) log.observation_names = NamesOf(plan.observations, csv.names());
  ASSIGN_OR_RETURN(log.notes, Within(path.string(), plan.Notes(csv.names())));

  FloatRows observations(std::ssize(plan.observations));
  ActionCells actions(plan.actions);
  FloatRows next(std::max<int64_t>(std::ssize(plan.next_observations), 1));
  absl::flat_hash_map<std::string, int64_t> episode_numbers;
  while (true) {
    ASSIGN_OR_RETURN(const bool more, csv.Next());
    if (!more) break;
    RETURN_IF_ERROR(AddCells(csv, plan.observations, observations));
    RETURN_IF_ERROR(actions.Add(csv));
    RETURN_IF_ERROR(AddCells(csv, plan.next_observations, next));
    RETURN_IF_ERROR(AddFlag(csv, plan.terminals, log.terminals));
    RETURN_IF_ERROR(AddFlag(csv, plan.timeouts, log.timeouts));
    RETURN_IF_ERROR(AddFlag(csv, plan.starts, log.starts));
    RETURN_IF_ERROR(AddLabel(csv, plan.episodes, episode_numbers, log.episodes));
    AddEvidence(csv, plan.rewards, log.rewards);
    AddEvidence(csv, plan.successes, log.successes);
  }
  RETURN_IF_ERROR(Within(path.string() + ": observations", observations.CheckPrecision()));
  RETURN_IF_ERROR(Within(path.string() + ": actions", actions.MoveInto(log)));
  log.observations = observations.Take();
  log.next_observations = next.Take();
  return log;
}

}  // namespace empower
