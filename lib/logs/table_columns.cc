#include "lib/logs/table_columns.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "lib/logs/log.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

using Indices = TableColumns::Indices;

// In the file's order, unless all are one word and a number: then "obs_2" comes before "obs_10".
Indices ColumnsOf(Role role, const std::vector<std::string>& names,
                  const std::vector<Role>& roles) {
  Indices columns;
  std::map<int64_t, int64_t> by_number;
  std::set<std::string> stems;
  for (int64_t column = 0; column < std::ssize(names); ++column) {
    if (roles[column] != role) continue;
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

std::string WithoutNext(const std::string& name) {
  std::string plain = absl::AsciiStrToLower(name);
  RE2::GlobalReplace(&plain, R"(next|[_ .\-\[\]])", "");
  return plain;
}

// Whether a name that has a role elsewhere is an ordinary one in this header: `row` beside `col`,
// or `dist_to_next_gate` without a `dist_to_gate`.
bool IsOrdinary(const std::string& name, Role role, const std::vector<std::string>& names) {
  if (absl::EqualsIgnoreCase(name, "row"))
    return std::ranges::any_of(
        names, [](const std::string& other) { return RE2::FullMatch(other, "(?i)col(umn)?"); });
  const std::string now = WithoutNext(name);
  return role == Role::kNextObservation && !RE2::PartialMatch(now, R"(^(obs|state|s\d))") &&
         std::ranges::count(names, now, WithoutNext) == 1;
}

// For each observation column, the one that has "next" added to its name. Without such names, all
// next columns in order.
Indices NextColumns(const Indices& observations, const Indices& all,
                    const std::vector<std::string>& names) {
  Indices paired;
  for (const int64_t column : observations) {
    const auto partner = std::ranges::find(
        all, WithoutNext(names[column]), [&](int64_t other) { return WithoutNext(names[other]); });
    if (partner == all.end()) return all;
    paired.push_back(*partner);
  }
  return paired;
}

// The columns named like observations or, if there are none, all whose names say nothing else.
absl::Status ChooseObservations(const TableReader& table, const std::vector<Role>& roles,
                                Rules rules, TableColumns& columns) {
  const std::vector<std::string>& names = table.names();
  Indices rest;
  Indices remarks;
  for (int64_t column = 0; column < std::ssize(names); ++column) {
    // Unlike `success`, `is_success` may be part of the state as well as evidence on its end.
    if (roles[column] == Role::kUnknown ||
        (roles[column] == Role::kSuccess && absl::StartsWithIgnoreCase(names[column], "is"))) {
      (table.StartsWithWords(column) ? remarks : rest).push_back(column);
    }
  }
  columns.observations = ColumnsOf(Role::kObservation, names, roles);
  if (columns.observations.empty()) {
    columns.observations = rest;
    columns.remarks = remarks;
  } else if (rules == Rules::kCurrent && columns.observations.size() == 1 && rest.size() > 1) {
    return Invalid("the observations may be '", names[columns.observations[0]], "' or include ",
                   absl::StrJoin(NamesOf(rest, names), ", ").substr(0, 400),
                   "; list them with --observations");
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> NamesOf(const Indices& columns, const std::vector<std::string>& names) {
  std::vector<std::string> chosen;
  for (const int64_t column : columns) chosen.push_back(names[column]);
  return chosen;
}

absl::StatusOr<TableColumns> TableColumns::Of(const TableReader& table, const DataOptions& options,
                                              bool t_is_state) {
  const std::vector<std::string>& names = table.names();
  std::vector<Role> roles;
  for (const std::string& name : names) {
    const Role role = RoleOfColumn(name, options.rules);
    const bool is_state = (t_is_state && absl::EqualsIgnoreCase(name, "t")) ||
                          (options.rules == Rules::kCurrent && IsOrdinary(name, role, names));
    roles.push_back(is_state ? Role::kUnknown : role);
  }
  TableColumns columns;
  ASSIGN_OR_RETURN(const EndMark mark, EndMark::Parse(options.ends));
  const std::string clock = options.clock == "none" ? "" : options.clock;
  for (const auto& [flag, list, chosen] :
       {std::tuple("--observations", options.observations, &columns.observations),
        std::tuple("--actions", options.actions, &columns.actions),
        std::tuple("--episode-ids", options.episodes, &columns.episodes),
        std::tuple("--clock", clock, &columns.clock),
        std::tuple("--ends", mark.name, &columns.terminals)}) {
    ASSIGN_OR_RETURN(*chosen, Within(flag, ParseColumns(list, names)));
    for (const int64_t column : *chosen) roles[column] = Role::kBookkeeping;
  }
  const auto named = [&](Role role) { return ColumnsOf(role, names, roles); };
  if (columns.observations.empty())
    RETURN_IF_ERROR(ChooseObservations(table, roles, options.rules, columns));
  if (columns.actions.empty()) columns.actions = named(Role::kAction);
  if (columns.episodes.empty()) columns.episodes = named(Role::kEpisode);
  columns.next_observations =
      NextColumns(columns.observations, named(Role::kNextObservation), names);
  if (options.ends.empty()) {
    columns.terminals = named(Role::kTerminal);
    columns.timeouts = named(Role::kTimeout);
    columns.starts = named(Role::kStart);
  }
  if (options.clock.empty()) {
    columns.clock = named(Role::kStep);
    columns.clock.append_range(named(Role::kTime));
  }
  if (columns.clock.size() > 1) columns.clock = {columns.clock.front()};
  columns.rewards = named(Role::kReward);
  columns.successes = named(Role::kSuccess);
  columns.masks = named(Role::kMask);
  return columns;
}

absl::StatusOr<std::vector<std::string>> TableColumns::Notes(
    const std::vector<std::string>& names) const {
  std::vector<std::string> notes;
  std::vector<std::string> unused = names;
  for (const auto& [what, columns] :
       {std::pair("observations", &observations), std::pair("actions", &actions),
        std::pair("next observations", &next_observations), std::pair("terminals", &terminals),
        std::pair("timeouts", &timeouts), std::pair("first rows", &starts),
        std::pair("episode ids", &episodes), std::pair("clock", &clock)}) {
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
  for (const Indices* evidence : {&rewards, &successes, &masks}) {
    if (evidence->size() == 1) unused[evidence->front()].clear();
  }
  std::erase(unused, "");
  if (!unused.empty()) notes.push_back("ignored: " + absl::StrJoin(unused, ", "));
  return notes;
}

}  // namespace empower
