#include "lib/logs/minari.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/base/json.h"

namespace empower {
namespace {

const RE2& EpisodeKey() {
  static const LazyRE2 kPattern = {R"(episode_(\d+)/(.+))"};
  return *kPattern;
}

// One of a dataset's spaces, "observations" or "actions", or the part of it that the user chose.
class Space {
 public:
  Space(const fs::path& file, std::string name, std::string chosen, Rules rules)
      : name_(std::move(name)), chosen_(std::move(chosen)), rules_(rules) {
    const Json metadata = ReadJson(file.parent_path() / "metadata.json").value_or(Json());
    const auto found = metadata.find(name_ == "actions" ? "action_space" : "observation_space");
    if (found != metadata.end() && found->is_string())
      description_ = ParseJson(found->get<std::string>()).value_or(Json());
  }

  // The arrays of one episode that hold it, as paths within the episode's group.
  std::vector<std::string> PartsOf(std::vector<std::string> keys) const {
    std::erase_if(keys, [&](const std::string& key) { return !Holds(key); });
    std::ranges::sort(keys);
    if (rules_ == Rules::kCurrent)
      std::ranges::stable_sort(keys, {}, [&](const std::string& key) { return PlaceOf(key); });
    return keys;
  }

 private:
  bool Holds(const std::string& key) const {
    const auto within = [&](const std::string& group) {
      return (key + "/").starts_with(group + "/");
    };
    if (!chosen_.empty()) return within(chosen_) || within(absl::StrCat(name_, "/", chosen_));
    const bool in_goal = rules_ == Rules::kCurrent && key.contains("/desired_goal/");
    return within(name_) && !in_goal && !key.ends_with("/desired_goal");
  }

  // At each level, a part's place in its tuple or among the keys that the environment lists.
  std::vector<int64_t> PlaceOf(const std::string& key) const {
    std::vector<int64_t> places;
    const Json* space = &description_;
    for (const std::string_view step : absl::StrSplit(key.substr(key.find('/') + 1), '/')) {
      int64_t& place = places.emplace_back();
      const bool in_tuple = RE2::FullMatch(step, R"(_index_(\d+))", &place);
      if (!space->contains("subspaces")) continue;
      const Json& parts = space->at("subspaces");
      if (!in_tuple) place = std::distance(parts.begin(), parts.find(step));
      if (place < std::ssize(parts)) space = &*std::next(parts.begin(), place);
    }
    return places;
  }

  std::string name_;
  std::string chosen_;
  Rules rules_;
  Json description_;  // As Minari serialises a Gymnasium space; null if the file has none.
};

// The parts side by side. `group` ends with a slash.
absl::StatusOr<Matrix> ReadJoined(const ArrayFile& file, const std::string& group,
                                  const std::vector<std::string>& parts) {
  std::vector<Matrix> matrices;
  Matrix joined{.columns = 0};
  for (const std::string& part : parts) {
    ASSIGN_OR_RETURN(const ArrayReader array, file.OpenArray(group + part));
    ASSIGN_OR_RETURN(matrices.emplace_back(), array.ReadAll());
    if (array.rows() != matrices[0].rows()) {
      return Invalid(array.name(), " has ", array.rows(), " rows, but ", parts[0], " has ",
                     matrices[0].rows());
    }
    joined.columns += array.columns();
  }
  for (int64_t row = 0; row < matrices[0].rows(); ++row) {
    for (const Matrix& matrix : matrices) joined.Append(matrix.Row(row));
  }
  return joined;
}

absl::Status AppendEpisode(const Matrix& observations, const Matrix& actions, Log& log) {
  if (observations.rows() != actions.rows() + 1) {
    return Invalid("there are ", observations.rows(), " observations for ", actions.rows(),
                   " actions; expected ", actions.rows() + 1);
  }
  if (log.starts.empty()) {
    log.observations.columns = observations.columns;
    log.actions.columns = actions.columns;
  }
  if (observations.columns != log.observations.columns || actions.columns != log.actions.columns) {
    return Invalid("observations and actions have ", observations.columns, " and ", actions.columns,
                   " columns, but earlier episodes have ", log.observations.columns, " and ",
                   log.actions.columns);
  }
  if (std::ssize(log.observations.values) > kMaxValues) {
    return Invalid("there are more than the limit of ", kMaxValues, " values");
  }
  log.starts.push_back(true);
  log.observations.Append(observations.values);
  log.actions.Append(actions.values);
  log.actions.Append(std::vector<float>(actions.columns));  // The last row's action is not used.
  log.starts.resize(log.observations.rows());
  return absl::OkStatus();
}

// Marks how the episode that was just appended, of `steps` steps, ended.
void AppendEnding(const ArrayFile& file, const std::string& group,
                  const std::vector<std::string>& keys, int64_t steps, Log& log) {
  const auto column = [&](const char* key) {
    return std::ranges::contains(keys, key) ? ColumnOrNothing(file, group + key, steps)
                                            : std::vector<float>();
  };
  const auto ends_with = [&](const char* flags) {
    const std::vector<float> values = column(flags);
    return !values.empty() && values.back() == 1;
  };
  log.terminals.resize(log.observations.rows());
  log.timeouts.resize(log.observations.rows());
  log.terminals.back() = ends_with("terminations");
  log.timeouts.back() = !log.terminals.back() || ends_with("truncations");
  Append(log.rewards, column("rewards"));
  log.rewards.resize(log.observations.rows(), std::nanf(""));
}

}  // namespace

bool IsMinari(const ArrayFile& file) {
  return std::ranges::any_of(
      file.Keys(), [](const std::string& key) { return RE2::FullMatch(key, EpisodeKey()); });
}

absl::StatusOr<Log> ReadMinariLog(const ArrayFile& file, const std::string& path,
                                  const DataOptions& options) {
  // By number, then by the group's name as it is written.
  std::map<std::pair<int64_t, std::string>, std::vector<std::string>> episodes;
  for (const std::string& key : file.Keys()) {
    std::string digits;
    std::string inner;
    int64_t number = 0;
    if (RE2::FullMatch(key, EpisodeKey(), &digits, &inner) && absl::SimpleAtoi(digits, &number)) {
      episodes[{number, "episode_" + digits}].push_back(inner);
    }
  }
  const Space observed(path, "observations", options.observations, options.rules);
  const Space acted(path, "actions", options.actions, options.rules);
  Log log;
  for (const auto& [id, keys] : episodes) {
    const std::string where = absl::StrCat(path, ": ", id.second);
    const std::vector<std::string> seen = observed.PartsOf(keys);
    const std::vector<std::string> done = acted.PartsOf(keys);
    if (seen.empty() || done.empty()) {
      return Invalid(where, " lacks its ", seen.empty() ? "observations" : "actions",
                     "; it has: ", absl::StrJoin(keys, ", "));
    }
    ASSIGN_OR_RETURN(const Matrix observations, ReadJoined(file, id.second + "/", seen));
    ASSIGN_OR_RETURN(const Matrix actions, ReadJoined(file, id.second + "/", done));
    RETURN_IF_ERROR(Within(where, AppendEpisode(observations, actions, log)));
    AppendEnding(file, id.second + "/", keys, actions.rows(), log);
    log.notes = {"episodes: Minari's groups", "observations: " + absl::StrJoin(seen, ", "),
                 "actions: " + absl::StrJoin(done, ", ")};
  }
  return log;
}

}  // namespace empower
