#include "lib/logs/array_log.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "lib/logs/labels.h"
#include "lib/logs/minari.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

// Which arrays play which part.
class Cast {
 public:
  Cast(const ArrayFile& file, std::string path, const DataOptions& options)
      : file_(file), path_(std::move(path)), keys_(file.Keys()) {
    for (const std::string& key : keys_) {
      const Role role = RoleOfArray(key, options.rules);
      // `episodes=100` or `timeout=1000` beside the data is a remark, not a column.
      if ((role == Role::kEpisode || role == Role::kTimeout) && IsOneValue(key)) continue;
      keys_by_role_[role].push_back(key);
    }
    if (!options.observations.empty() && RoleOfArray(options.observations) != Role::kObservation) {
      keys_by_role_.erase(Role::kNextObservation);  // They follow other observations than these.
    }
    for (const auto& [role, key] :
         {std::pair(Role::kObservation, options.observations),
          std::pair(Role::kAction, options.actions), std::pair(Role::kEpisode, options.episodes)}) {
      if (!key.empty()) keys_by_role_[role] = {key};
    }
    // `state` beside `observations` is something else, such as the simulator's.
    std::vector<std::string>& observations = keys_by_role_[Role::kObservation];
    if (std::ranges::contains(observations, "observations")) observations = {"observations"};
  }

  const std::vector<std::string>& Keys(Role role) { return keys_by_role_[role]; }

  // Opens the one array of a role, and notes what it was taken for.
  absl::StatusOr<ArrayReader> OpenOnly(Role role, const std::string& what) {
    const std::vector<std::string>& keys = Keys(role);
    if (keys.size() > 1) {
      return Invalid(path_, ": any of ", absl::StrJoin(keys, ", "), " could be the ", what);
    }
    return Open(keys.empty() ? what : keys[0], what);
  }

  absl::StatusOr<ArrayReader> Open(const std::string& key, const std::string& what) {
    if (!std::ranges::contains(keys_, key)) {
      const auto shown = std::span(keys_).first(std::min<size_t>(keys_.size(), 20));
      return Invalid(path_, " has no array '", key, "'; it has: ", absl::StrJoin(shown, ", "));
    }
    ASSIGN_OR_RETURN(ArrayReader array, file_.OpenArray(key));
    if (used_.empty()) rows_ = array.rows();
    if (array.rows() != rows_) {
      return Invalid(array.name(), " has ", array.rows(), " rows, but ", used_[0], " has ", rows_);
    }
    used_.push_back(key);
    notes_.push_back(absl::StrCat(what, ": ", key));
    return array;
  }

  // The array that the user named, or else the first step number or time that has a value a row.
  absl::StatusOr<Clock> ReadClock(const std::string& chosen) {
    std::vector<std::string> keys = Keys(Role::kStep);
    keys.append_range(Keys(Role::kTime));
    std::erase_if(keys, [&](const std::string& key) {
      if (chosen == "none" || std::ranges::contains(used_, key)) return true;
      const absl::StatusOr<ArrayReader> array = file_.OpenArray(key);
      return !array.ok() || array->rows() != rows_ || array->columns() != 1;
    });
    if (!chosen.empty() && chosen != "none") keys = {chosen};
    if (keys.empty()) return Clock();
    Clock clock{.name = keys[0], .counts_steps = RoleOfArray(keys[0]) == Role::kStep};
    ASSIGN_OR_RETURN(const ArrayReader array, Open(clock.name, "clock"));
    ASSIGN_OR_RETURN(clock.values, array.ReadColumn());
    return clock;
  }

  // The values of a role that is only evidence, or none unless it has one number for each row.
  std::vector<float> Evidence(Role role) {
    if (Keys(role).size() != 1) return {};
    std::vector<float> values = ColumnOrNothing(file_, Keys(role)[0], rows_);
    if (!values.empty()) used_.push_back(Keys(role)[0]);
    return values;
  }

  std::vector<std::string> Notes() const {
    std::vector<std::string> notes = notes_;
    std::vector<std::string> unused = keys_;
    std::erase_if(unused,
                  [&](const std::string& key) { return std::ranges::contains(used_, key); });
    if (!unused.empty()) notes.push_back("ignored: " + absl::StrJoin(unused, ", "));
    return notes;
  }

 private:
  bool IsOneValue(const std::string& key) const {
    const absl::StatusOr<ArrayReader> array = file_.OpenArray(key);
    return array.ok() && array->rows() == 1;
  }

  const ArrayFile& file_;
  std::string path_;
  std::vector<std::string> keys_;
  std::map<Role, std::vector<std::string>> keys_by_role_;
  int64_t rows_ = 0;
  std::vector<std::string> used_;
  std::vector<std::string> notes_;
};

// Sets the flags of the rows in which an array of `role` holds `mark`.
absl::Status AddFlags(Cast& cast, Role role, const std::string& what, float mark,
                      std::vector<bool>& flags) {
  for (const std::string& key : cast.Keys(role)) {
    ASSIGN_OR_RETURN(const ArrayReader array, cast.Open(key, what));
    if (array.columns() != 1) return Invalid(array.name(), " must have one value a row");
    ASSIGN_OR_RETURN(const Matrix values, array.ReadAll());
    flags.resize(values.rows());
    for (int64_t row = 0; const float value : values.values) {
      if (value != 0 && value != 1) {
        return Invalid(array.name(), ": row ", row, " is ", value, "; expected 0 or 1");
      }
      if (value == mark) flags[row] = true;
      ++row;
    }
  }
  return absl::OkStatus();
}

// Reads the array that the user named for the ends, or else all that are named like such flags.
absl::Status AddEnds(Cast& cast, const std::string& chosen, Log& log) {
  if (chosen.empty()) {
    RETURN_IF_ERROR(AddFlags(cast, Role::kStart, "first rows", 1, log.starts));
    RETURN_IF_ERROR(AddFlags(cast, Role::kTerminal, "terminals", 1, log.terminals));
    RETURN_IF_ERROR(AddFlags(cast, Role::kTimeout, "timeouts", 1, log.timeouts));
    return AddFlags(cast, Role::kValid, "last rows, where 0", 0, log.timeouts);
  }
  ASSIGN_OR_RETURN(const EndMark mark, EndMark::Parse(chosen));
  ASSIGN_OR_RETURN(const ArrayReader array, cast.Open(mark.name, "terminals"));
  ASSIGN_OR_RETURN(const std::vector<double> values, array.ReadColumn());
  for (const double value : values) log.terminals.push_back(value == mark.value);
  return absl::OkStatus();
}

// Several arrays, such as an environment's number and its episode count, make up one id.
absl::Status AddLabels(Cast& cast, std::vector<int64_t>& labels) {
  for (const std::string& key : cast.Keys(Role::kEpisode)) {
    ASSIGN_OR_RETURN(const ArrayReader array, cast.Open(key, "episode ids"));
    ASSIGN_OR_RETURN(const std::vector<int64_t> more, array.ReadLabels());
    labels.resize(more.size());
    Labels<std::pair<int64_t, int64_t>> joined;
    for (const auto [earlier, label] : std::views::zip(labels, more)) joined.Add({earlier, label});
    labels = joined.Take();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Log> ReadArrayLog(const ArrayFile& file, const std::string& path,
                                 const DataOptions& options) {
  if (IsMinari(file)) return ReadMinariLog(file, path, options);
  Cast cast(file, path, options);
  ASSIGN_OR_RETURN(const ArrayReader observations,
                   cast.OpenOnly(Role::kObservation, "observations"));
  ASSIGN_OR_RETURN(const ArrayReader actions, cast.OpenOnly(Role::kAction, "actions"));
  Log log;
  ASSIGN_OR_RETURN(log.observations, observations.ReadAll());
  ASSIGN_OR_RETURN(log.actions, actions.ReadAll(Gaps::kAllowed));
  if (!cast.Keys(Role::kNextObservation).empty()) {
    ASSIGN_OR_RETURN(const ArrayReader next,
                     cast.OpenOnly(Role::kNextObservation, "next observations"));
    ASSIGN_OR_RETURN(log.next_observations, next.ReadAll());
  }
  RETURN_IF_ERROR(AddLabels(cast, log.episodes));
  RETURN_IF_ERROR(AddEnds(cast, options.ends, log));
  ASSIGN_OR_RETURN(log.clock, cast.ReadClock(options.clock));
  log.masks = cast.Evidence(Role::kMask);
  log.rewards = cast.Evidence(Role::kReward);
  log.successes = cast.Evidence(Role::kSuccess);
  const std::vector<std::string> keys = file.Keys();
  log.from_simulator = std::ranges::count(keys, "qpos") + std::ranges::count(keys, "qvel") == 2;
  log.notes = cast.Notes();
  return log;
}

absl::StatusOr<ArrayReader> OpenObservations(const ArrayFile& file, const std::string& path,
                                             const DataOptions& options) {
  if (const std::vector<std::string> keys = file.Keys(); keys.size() == 1)
    return file.OpenArray(keys[0]);
  return Cast(file, path, options).OpenOnly(Role::kObservation, "observations");
}

}  // namespace empower
