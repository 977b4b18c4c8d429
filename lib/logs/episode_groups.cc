#include "lib/logs/episode_groups.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/base/json.h"
#include "lib/logs/array_parts.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

const RE2& EpisodeKey() {
  static const LazyRE2 kPattern = {R"((episode_|data/demo_)(\d+)/(.+))"};
  return *kPattern;
}

// One of a dataset's spaces, "observations" or "actions", or the part of it that the user chose.
class Space {
 public:
  Space(const fs::path& file, std::string name, const std::string& chosen, Rules rules)
      : name_(std::move(name)),
        chosen_(absl::StrSplit(chosen, ',', absl::SkipEmpty())),
        rules_(rules) {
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
      std::ranges::stable_sort(keys, {}, [&](const std::string& key) { return Locate(key).first; });
    return keys;
  }

  // Takes the images out of `parts`, by their spaces' shapes, which a table does not keep.
  std::vector<std::string> TakeImages(std::vector<std::string>& parts) const {
    const auto images = std::ranges::stable_partition(parts, [&](const std::string& key) {
      const Json& space = *Locate(key).second;
      const auto shape =
          ParseJson<std::vector<int64_t>>(space.contains("shape") ? space["shape"].dump() : "[]");
      return !shape.ok() || !IsImage(*shape);
    });
    std::vector<std::string> taken(std::from_range, images);
    parts.resize(parts.size() - taken.size());
    return taken;
  }

 private:
  bool Holds(const std::string& key) const {
    const auto within = [&](const std::string& group) {
      return (key + "/").starts_with(group + "/");
    };
    const auto is_chosen = [&](const std::string& part) {
      return within(part) || within(absl::StrCat(name_, "/", part));
    };
    if (!chosen_.empty()) return std::ranges::any_of(chosen_, is_chosen);
    const bool in_goal = rules_ == Rules::kCurrent && key.contains("/desired_goal/");
    return within(name_) && !in_goal && !key.ends_with("/desired_goal");
  }

  // At each level, a part's place in its tuple or among the keys that the environment lists; and
  // the space that it has.
  std::pair<std::vector<int64_t>, const Json*> Locate(const std::string& key) const {
    std::vector<int64_t> places;
    const Json* space = &description_;
    for (const std::string_view step : absl::StrSplit(key.substr(key.find('/') + 1), '/')) {
      int64_t& place = places.emplace_back();
      const bool in_tuple = RE2::FullMatch(step, R"(_index_(\d+))", &place) ||
                            (space->contains("subspaces") && space->at("subspaces").is_array() &&
                             absl::SimpleAtoi(step, &place) && place >= 0);
      if (!space->contains("subspaces")) continue;
      const Json& parts = space->at("subspaces");
      if (!in_tuple) place = std::distance(parts.begin(), parts.find(step));
      if (place < std::ssize(parts)) space = &*std::next(parts.begin(), place);
    }
    return {places, space};
  }

  std::string name_;
  std::vector<std::string> chosen_;
  Rules rules_;
  Json description_;  // As Minari serialises a Gymnasium space; null if the file has none.
};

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

// A demonstration has an observation for each action. Its last is followed by the last of
// `next_obs` if there is one, and else has no recorded result.
absl::Status CloseDemonstration(const ArrayFile& file, const std::string& group,
                                const std::vector<std::string>& keys, const ArrayParts& seen,
                                Matrix& observations, Matrix& actions) {
  if (observations.rows() != actions.rows() || actions.rows() == 0) return absl::OkStatus();
  std::vector<std::string> next = seen.keys();
  for (std::string& key : next) key.insert(0, "next_");
  if (!std::ranges::all_of(
          next, [&](const std::string& key) { return std::ranges::contains(keys, key); })) {
    actions = actions.Slice(0, actions.rows() - 1);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const ArrayParts parts, ArrayParts::Open(file, next, group));
  ASSIGN_OR_RETURN(const Matrix last, parts.Read(actions.rows() - 1, 1));
  if (last.rows() != 1 || last.columns != observations.columns)
    return Invalid(parts.first().name(), " does not have the shape of ", seen.keys()[0]);
  observations.Append(last.values);
  return absl::OkStatus();
}

// The keys within each group, by its number and then by its name as it is written.
auto GroupsOf(const ArrayFile& file) {
  std::map<std::pair<int64_t, std::string>, std::vector<std::string>> groups;
  for (const std::string& key : file.Keys()) {
    std::string stem;
    std::string digits;
    std::string inner;
    if (int64_t number = 0; RE2::FullMatch(key, EpisodeKey(), &stem, &digits, &inner) &&
                            absl::SimpleAtoi(digits, &number))
      groups[{number, stem + digits}].push_back(inner);
  }
  return groups;
}

}  // namespace

bool HasEpisodeGroups(const ArrayFile& file, const DataOptions& options) {
  return !options.observations.starts_with("data/demo_") &&
         std::ranges::any_of(
             file.Keys(), [](const std::string& key) { return RE2::FullMatch(key, EpisodeKey()); });
}

absl::StatusOr<Log> ReadEpisodeGroups(const ArrayFile& file, const std::string& path,
                                      const DataOptions& options) {
  const auto groups = GroupsOf(file);
  if (groups.empty()) return Log();
  const auto& [first_id, first_keys] = *groups.begin();
  const bool is_minari = first_id.second.starts_with("episode_");
  const bool has_obs = !Space(path, "obs", "", options.rules).PartsOf(first_keys).empty();
  const char* demonstrated = has_obs ? "obs" : "states";
  const Space observed(path, is_minari ? "observations" : demonstrated, options.observations,
                       options.rules);
  const Space acted(path, "actions", options.actions, options.rules);
  Log log;
  for (const auto& [id, keys] : groups) {
    const std::string group = id.second + "/";
    const std::string where = absl::StrCat(path, ": ", id.second);
    std::vector<std::string> seen_keys = observed.PartsOf(keys);
    const std::vector<std::string> images = observed.TakeImages(seen_keys);
    const std::vector<std::string> done_keys = acted.PartsOf(keys);
    if (seen_keys.empty() || done_keys.empty()) {
      return Invalid(where, " lacks its ", seen_keys.empty() ? "observations" : "actions",
                     images.empty() ? "" : ", other than images",
                     "; it has: ", absl::StrJoin(keys, ", "));
    }
    ASSIGN_OR_RETURN(const ArrayParts seen, ArrayParts::Open(file, seen_keys, group));
    ASSIGN_OR_RETURN(const ArrayParts done, ArrayParts::Open(file, done_keys, group));
    ASSIGN_OR_RETURN(Matrix observations, seen.ReadAll());
    ASSIGN_OR_RETURN(Matrix actions, done.ReadAll());
    if (!is_minari)
      RETURN_IF_ERROR(CloseDemonstration(file, group, keys, seen, observations, actions));
    RETURN_IF_ERROR(Within(where, AppendEpisode(observations, actions, log)));
    AppendEnding(file, group, keys, actions.rows(), log);
    if (id != first_id) continue;
    log.notes = {is_minari ? "episodes: Minari's groups" : "episodes: the groups data/demo_N",
                 "observations: " + absl::StrJoin(seen.keys(), ", "),
                 "actions: " + absl::StrJoin(done.keys(), ", ")};
    log.NoteLeftOut(images);
    log.NoteLeftOut(seen.left_out());
    if (!is_minari && has_obs) log.observation_names = seen.ColumnNames();
  }
  return log;
}

}  // namespace empower
