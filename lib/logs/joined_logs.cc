#include "lib/logs/joined_logs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "lib/data/float_rows.h"
#include "lib/logs/labels.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

// Puts the columns of `matrix`, which are `names`, in the order of `wanted`, if both are known.
absl::Status ReorderColumns(Matrix& matrix, const std::vector<std::string>& names,
                            const std::vector<std::string>& wanted) {
  if (std::ssize(names) != matrix.columns || wanted.empty() || names == wanted)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<int64_t> order, FindColumns(wanted, names, "the dataset"));
  matrix = SelectColumns(matrix, order);
  return absl::OkStatus();
}

// Gives `log` the columns of `first`.
absl::Status MatchColumns(const Log& first, const std::string& first_file, Log& log) {
  const auto describe = [](const Log& each) {
    return absl::StrCat(
        each.observations.columns, " observation and ", each.actions.columns, " action columns",
        each.has_next()
            ? absl::StrCat(", ", each.next_observations.columns, " of next observations")
            : "",
        each.action_names.empty() ? "" : ", named actions",
        each.clock.values.empty() ? "" : ", the clock " + each.clock.name,
        each.terminals.empty() ? "" : ", terminals", each.timeouts.empty() ? "" : ", timeouts",
        each.starts.empty() ? "" : ", first rows", each.episodes.empty() ? "" : ", episode ids",
        each.was_stacked ? ", an axis of environments" : "");
  };
  if (describe(log) != describe(first))
    return Invalid("it has ", describe(log), ", but ", first_file, " has ", describe(first));
  for (Matrix* matrix : {&log.observations, &log.next_observations})
    RETURN_IF_ERROR(ReorderColumns(*matrix, log.observation_names, first.observation_names));
  return ReorderColumns(log.actions, log.action_columns, first.action_columns);
}

// Numbers named actions alike in all logs.
void ShareActionNames(std::vector<Log>& logs) {
  std::map<std::string, std::string> names;  // As first written, by their lower case.
  for (const Log& log : logs) {
    for (const std::string& name : log.action_names)
      names.emplace(absl::AsciiStrToLower(name), name);
  }
  if (names.empty()) return;
  for (Log& log : logs) {
    for (float& action : log.actions.values) {
      if (std::isnan(action)) continue;
      const auto name =
          names.find(absl::AsciiStrToLower(log.action_names[static_cast<size_t>(action)]));
      action = static_cast<float>(std::distance(names.begin(), name));
    }
    log.action_names.assign_range(std::views::values(names));
  }
}

// The labels of the tables' own ids, if no two files have the same step of one; else nothing.
std::vector<int64_t> SharedLabels(const std::vector<Log>& logs) {
  Labels<std::string_view> labels;
  absl::flat_hash_map<std::pair<std::string_view, double>, const Log*> owners;
  for (const Log& log : logs) {
    if (log.episode_ids.empty() || !log.clock.counts_steps) return {};
    for (const auto [label, step] : std::views::zip(log.episodes, log.clock.values)) {
      if (owners.try_emplace({log.episode_ids[label], step}, &log).first->second != &log) return {};
      labels.Add(log.episode_ids[label]);
    }
  }
  return labels.Take();
}

// Appends a member that either log may lack.
void Extend(std::vector<float>& values, int64_t rows, const std::vector<float>& more,
            int64_t more_rows, float missing) {
  if (values.empty() && more.empty()) return;
  values.resize(rows, missing);
  values.append_range(more);
  values.resize(rows + more_rows, missing);
}

}  // namespace

absl::StatusOr<Log> JoinLogs(std::vector<Log> logs, const std::vector<std::string>& files) {
  for (size_t i = 1; i < logs.size(); ++i)
    RETURN_IF_ERROR(Within(files[i], MatchColumns(logs[0], files[0], logs[i])));
  ShareActionNames(logs);
  std::vector<int64_t> shared_labels = SharedLabels(logs);
  for (Log& log : logs) {
    if (log.places.empty()) log.places = AllColumns(log.rows());
  }
  Log all = std::move(logs[0]);
  all.file_names = files;
  all.only_files_mark_ends = !all.HasMarks() && all.clock.values.empty();
  all.files.resize(all.rows());
  for (size_t i = 1; i < logs.size(); ++i) {
    const Log log = std::move(logs[i]);
    const auto extend = [&](std::vector<float> Log::* member, float missing) {
      Extend(all.*member, all.rows(), log.*member, log.rows(), missing);
    };
    for (const auto flags : {&Log::terminals, &Log::timeouts, &Log::starts})
      (all.*flags).append_range(log.*flags);
    for (const auto evidence : {&Log::rewards, &Log::successes}) extend(evidence, std::nanf(""));
    extend(&Log::masks, 1.0F);
    all.episodes.append_range(log.episodes);
    all.places.append_range(log.places);
    all.clock.values.append_range(log.clock.values);
    for (const auto matrix : {&Log::observations, &Log::actions, &Log::next_observations})
      (all.*matrix).Append((log.*matrix).values);
    if (std::ssize(all.observations.values) > kMaxValues)
      return Invalid(files[i], ": there are more than the limit of ", kMaxValues, " values");
    all.files.resize(all.rows(), static_cast<int32_t>(i));
    all.has_trailing_rows = all.has_trailing_rows || log.has_trailing_rows;
    all.from_simulator = all.from_simulator && log.from_simulator;
    for (const std::string& judgement : log.judgements) {
      if (!std::ranges::contains(all.judgements, judgement)) all.judgements.push_back(judgement);
    }
  }
  all.notes.push_back(
      absl::StrCat("files: ", files.size(),
                   shared_labels.empty() ? ", each of which starts a new episode" : ""));
  if (shared_labels.empty()) {
    all.DivideEpisodes({std::from_range, all.files});
  } else {
    all.episodes = std::move(shared_labels);
  }
  return all;
}

}  // namespace empower
