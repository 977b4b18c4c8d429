#include "lib/logs/array_log.h"

#include <algorithm>
#include <ranges>

#include "lib/logs/array_cast.h"
#include "lib/logs/episode_groups.h"
#include "lib/logs/labels.h"

namespace empower {
namespace {

// A file whose arrays have their first two axes as one.
class UnstackedFile final : public ArrayFile {
 public:
  explicit UnstackedFile(const ArrayFile& file) : file_(file) {}

  std::vector<std::string> Keys() const override { return file_.Keys(); }
  absl::StatusOr<ArrayReader> OpenArray(const std::string& key) const override {
    ASSIGN_OR_RETURN(const ArrayReader array, file_.OpenArray(key));
    return array.Unstacked();
  }

 private:
  const ArrayFile& file_;
};

// Sets the flags of the rows in which an array of `role` holds `mark`.
absl::Status AddFlags(ArrayCast& cast, Role role, const std::string& what, float mark,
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
absl::Status AddEnds(ArrayCast& cast, const std::string& chosen, Log& log) {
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
absl::Status AddLabels(ArrayCast& cast, std::vector<int64_t>& labels) {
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

// There may be more observations than rows of all else.
absl::StatusOr<Log> ReadArrays(const ArrayFile& file, const std::string& path,
                               const DataOptions& options) {
  ArrayCast cast(file, path, options);
  ASSIGN_OR_RETURN(const ArrayParts observations,
                   cast.OpenParts(Role::kObservation, "observations"));
  ASSIGN_OR_RETURN(const ArrayParts actions, cast.OpenParts(Role::kAction, "actions"));
  Log log;
  ASSIGN_OR_RETURN(log.observations, observations.ReadAll());
  ASSIGN_OR_RETURN(log.actions, actions.ReadAll(Gaps::kAllowed));
  if (actions.rows() > observations.rows() || 2 * actions.rows() < observations.rows())
    return Invalid(actions.first().name(), " has ", actions.rows(), " rows, but ",
                   observations.keys()[0], " has ", observations.rows());
  if (cast.IsInParts(Role::kObservation)) log.observation_names = observations.ColumnNames();
  log.NoteLeftOut(observations.left_out());
  log.NoteLeftOut(actions.left_out());
  if (!cast.Keys(Role::kNextObservation).empty()) {
    ASSIGN_OR_RETURN(const ArrayParts next,
                     cast.OpenParts(Role::kNextObservation, "next observations"));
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

}  // namespace

absl::StatusOr<Log> ReadArrayLog(const ArrayFile& file, const std::string& path,
                                 const DataOptions& options) {
  if (HasEpisodeGroups(file, options)) return ReadEpisodeGroups(file, path, options);
  if (const auto stacks = ArrayCast(file, path, options).Stacks()) {
    ASSIGN_OR_RETURN(Log log, ReadArrays(UnstackedFile(file), path, options));
    RETURN_IF_ERROR(Within(path, SeparateStacked(log, (*stacks)[0], (*stacks)[1], options.envs)));
    return log;
  }
  ASSIGN_OR_RETURN(Log log, ReadArrays(file, path, options));
  if (log.actions.rows() < log.rows())
    RETURN_IF_ERROR(Within(path, AddRowsForFinalObservations(log)));
  return log;
}

absl::StatusOr<ArrayParts> OpenObservations(const ArrayFile& file, const std::string& path,
                                            const DataOptions& options) {
  const UnstackedFile unstacked(file);
  if (const std::vector<std::string> keys = file.Keys(); keys.size() == 1) {
    ASSIGN_OR_RETURN(const ArrayReader only, file.OpenArray(keys[0]));
    return ArrayParts::Open(only.shape().size() == 3 ? unstacked : file, keys);
  }
  const bool is_stacked = ArrayCast(file, path, options).Stacks().has_value();
  return ArrayCast(is_stacked ? unstacked : file, path, options)
      .OpenParts(Role::kObservation, "observations");
}

}  // namespace empower
