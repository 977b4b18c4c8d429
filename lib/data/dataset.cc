#include "lib/data/dataset.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/base/digest.h"
#include "lib/data/npz.h"

namespace empower {
namespace {

// Leaves room for the rounding of actions that were clipped in another precision.
constexpr float kActionLimit = 1.001F;

absl::StatusOr<std::vector<int64_t>> EpisodeEnds(const Matrix& terminals) {
  if (terminals.columns != 1) return Invalid("expected one value a row, not ", terminals.columns);
  std::vector<int64_t> ends;
  for (int64_t row = 0; row < terminals.rows(); ++row) {
    const float flag = terminals.values[row];
    if (flag != 0 && flag != 1) return Invalid("row ", row, " is ", flag, "; expected 0 or 1");
    if (flag == 1 || row + 1 == terminals.rows()) ends.push_back(row + 1);
  }
  return ends;
}

absl::Status CheckActionRange(const Matrix& actions) {
  const auto bad =
      std::ranges::find_if(actions.values, [](float a) { return std::abs(a) > kActionLimit; });
  if (bad == actions.values.end()) return absl::OkStatus();
  return Invalid("row ", (bad - actions.values.begin()) / actions.columns, " holds ", *bad,
                 "; scale actions into [-1, 1]");
}

}  // namespace

std::vector<int64_t> Dataset::TransitionRows() const {
  std::vector<int64_t> rows;
  rows.reserve(observations.rows());
  int64_t row = 0;
  for (const int64_t end : episode_ends) {
    for (; row + 1 < end; ++row) rows.push_back(row);
    row = end;
  }
  return rows;
}

std::string Dataset::Id() const {
  return Digest({BytesOf(observations.values), BytesOf(actions.values), BytesOf(episode_ends)});
}

absl::Status CheckShape(int64_t observation_size, int64_t action_size,
                        const std::vector<int64_t>& columns) {
  if (std::min(observation_size, action_size) < 1 ||
      std::max(observation_size, action_size) > kMaxColumns) {
    return Invalid("observations have ", observation_size, " values and actions ", action_size,
                   "; each must have from 1 to ", kMaxColumns);
  }
  if (std::ssize(columns) > observation_size)
    return Invalid("more columns than an observation has");
  for (const int64_t column : columns) {
    if (column < 0 || column >= observation_size) {
      return Invalid("there is no column ", column, " in an observation of ", observation_size);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Dataset> LoadDataset(const fs::path& path) {
  ASSIGN_OR_RETURN(const NpzArchive archive, NpzArchive::Open(path));
  ASSIGN_OR_RETURN(NpyReader observations, archive.OpenArray("observations"));
  ASSIGN_OR_RETURN(NpyReader actions, archive.OpenArray("actions"));
  ASSIGN_OR_RETURN(NpyReader terminals, archive.OpenArray("terminals"));
  for (const NpyReader* array : {&actions, &terminals}) {
    if (array->rows() != observations.rows()) {
      return Invalid(array->name(), " has ", array->rows(), " rows, but observations has ",
                     observations.rows());
    }
  }
  RETURN_IF_ERROR(Within(path.string(), CheckShape(observations.columns(), actions.columns())));
  if (!actions.holds_floats()) {
    return Invalid(actions.name(), " holds whole numbers; discrete actions are not supported");
  }
  // Such a file's terminals leave some resets unmarked, and pairs would silently span them.
  if (std::ranges::count(archive.Keys(), "timeouts") > 0) {
    return Invalid(path.string(), " has `timeouts`, which OGBench's format does not. Mark the last",
                   " row of every episode in `terminals`, and leave `timeouts` out");
  }

  Dataset dataset;
  ASSIGN_OR_RETURN(dataset.observations, observations.ReadAll());
  ASSIGN_OR_RETURN(dataset.actions, actions.ReadAll());
  RETURN_IF_ERROR(Within(actions.name(), CheckActionRange(dataset.actions)));
  ASSIGN_OR_RETURN(const Matrix flags, terminals.ReadAll());
  ASSIGN_OR_RETURN(dataset.episode_ends, Within(terminals.name(), EpisodeEnds(flags)));
  if (std::ssize(dataset.episode_ends) == observations.rows()) {
    return Invalid(path.string(), " has no transitions: no episode has two rows");
  }
  return dataset;
}

absl::Status SaveDataset(const Dataset& dataset, const fs::path& path, std::string_view comment) {
  std::string terminals(dataset.observations.rows(), '\0');
  for (const int64_t end : dataset.episode_ends) terminals[end - 1] = 1;
  std::map<std::string, std::string> arrays;
  arrays["observations"] = EncodeNpy(dataset.observations);
  arrays["actions"] = EncodeNpy(dataset.actions);
  arrays["terminals"] = NpyHeader("|b1", {std::ssize(terminals)}) + terminals;
  if (dataset.qpos.rows() > 0) arrays["qpos"] = EncodeNpy(dataset.qpos);
  if (dataset.qvel.rows() > 0) arrays["qvel"] = EncodeNpy(dataset.qvel);
  return WriteNpz(path, arrays, comment);
}

absl::StatusOr<NpyReader> OpenStates(const fs::path& path) {
  if (absl::EndsWithIgnoreCase(path.string(), ".npz")) {
    ASSIGN_OR_RETURN(const NpzArchive archive, NpzArchive::Open(path));
    const std::vector<std::string> keys = archive.Keys();
    return archive.OpenArray(keys.size() == 1 ? keys[0] : "observations");
  }
  ASSIGN_OR_RETURN(ByteStream stream, OpenByteStream(path));
  return NpyReader::Open(std::move(stream), path.string());
}

}  // namespace empower
