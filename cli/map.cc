#include "cli/map.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "cli/inputs.h"
#include "lib/analysis/reach.h"
#include "lib/base/json.h"
#include "lib/base/statistics.h"
#include "lib/base/threads.h"
#include "lib/data/load.h"
#include "lib/data/roles.h"
#include "lib/report/pictures.h"

namespace empower {
namespace {

// Half as many still put dozens of states in each square of the picture.
constexpr int64_t kMaxStates = 120'000;

// Keeps every row, then every second, every fourth and so on, as needed to stay within the limit.
absl::StatusOr<Matrix> ReadThinned(const StateStream& stream, const std::stop_token& stop) {
  Matrix kept;
  for (int64_t seen = 0, stride = 1;;) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(const Matrix block, stream(10'000));
    kept.columns = block.columns;
    if (block.rows() == 0) return kept;
    for (int64_t row = 0; row < block.rows(); ++row) {
      if (seen++ % stride == 0) kept.Append(block.Row(row));
    }
    if (kept.rows() > kMaxStates) {
      kept = kept.Thinned(kept.rows() / 2);
      stride *= 2;
    }
  }
}

// Those asked for, else the first two that count as the future, else the first two.
absl::StatusOr<std::vector<int64_t>> AxesOf(const std::string& asked, const PlacedModel& placed) {
  const ModelInfo& info = placed.model.info();
  if (!asked.empty()) {
    ASSIGN_OR_RETURN(std::vector<int64_t> axes,
                     Within("--columns", ParseColumns(asked, info.ColumnNames())));
    if (axes.size() != 2) return Invalid("--columns takes two columns, such as 0,1");
    return axes;
  }
  std::vector<int64_t> axes =
      placed.world != nullptr ? placed.world->spec().position_columns : info.position_columns;
  for (const int64_t column : {int64_t{0}, std::min<int64_t>(1, info.observation_size - 1)}) {
    if (std::ranges::count(axes, column) == 0) axes.push_back(column);
  }
  axes.resize(2);
  return axes;
}

EmpowermentMap MapOf(const PlacedModel& placed, const std::vector<int64_t>& axes,
                     const Matrix& states, const std::vector<float>& values) {
  EmpowermentMap map{.values = {values.begin(), values.end()}};
  for (int64_t row = 0; row < states.rows(); ++row) {
    map.positions.push_back({.x = states.Row(row)[axes[0]], .y = states.Row(row)[axes[1]]});
  }
  if (placed.world != nullptr &&
      std::ranges::equal(axes, std::span(placed.world->spec().position_columns).first(2))) {
    map.plan = placed.world->spec().plan;
    return map;
  }
  const auto label = [names = placed.model.info().ColumnNames()](int64_t column) {
    return names[column].empty() ? absl::StrCat("column ", column) : names[column];
  };
  map.x_label = label(axes[0]);
  map.y_label = label(axes[1]);
  return map;
}

}  // namespace

void MapCommand::Declare(Flags& flags) {
  flags.Required("--model", model, "A model from `empower train`");
  flags.Required("--data", data, kDataHelp);
  DeclareObservations(flags, observations);
  flags.Optional("--columns", columns, "The two columns to plot, by name or number: x,y or 0,1");
  flags.Optional("--env", env, "Whose walls to draw (default: the model's environment)");
  flags.Required("--out", out, "The .png file to write");
  flags.Device(device);
}

absl::StatusOr<Result> MapCommand::Run(const std::stop_token& stop) const {
  RETURN_IF_ERROR(CheckPicturePath(out));
  ASSIGN_OR_RETURN(const PlacedModel placed, LoadModelFor(env, model, device));
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, AxesOf(columns, placed));
  ASSIGN_OR_RETURN(const StateStream stream,
                   OpenStates(data, placed.model.info().ColumnNames(), observations, stop));
  ASSIGN_OR_RETURN(const Matrix states, ReadThinned(stream, stop));
  if (states.rows() == 0) return Invalid(data, " has no states");
  if (placed.world != nullptr) RETURN_IF_ERROR(CheckOnFloor(*placed.world, states, data));
  ASSIGN_OR_RETURN(const std::vector<float> values, Within(data, placed.model.Empowerment(states)));
  const std::optional<Handling> handling =
      placed.world != nullptr ? placed.world->spec().handling : std::nullopt;
  const EmpowermentMap map = handling.has_value() && columns.empty()
                                 ? MapAroundObject(*handling, states, values)
                                 : MapOf(placed, axes, states, values);

  const double mean = Mean(map.values);
  const std::string place = placed.world != nullptr ? " in " + placed.world->spec().name : "";
  RETURN_IF_ERROR(
      WriteFile(out, DrawMap(map, absl::StrFormat("Empowerment%s (mean %.2f nats)", place, mean))));

  Json json = {{"mean", mean}};
  std::string text = absl::StrFormat("%s: mean Ê %.3f nats", out, mean);
  for (const auto& [name, value] : map.LandmarkMeans()) {
    json[name] = value;
    absl::StrAppendFormat(&text, ", %s %.3f", name, value);
  }
  if (handling.has_value()) {
    for (const Band& band : MeansByDistance(*handling, states, values)) {
      json["by_distance"].push_back(
          {{"band", band.name}, {"states", band.states}, {"mean", band.mean}});
      absl::StrAppendFormat(&text, "\n  %.3f with the %s %s from the %s (%d states)", band.mean,
                            handling->agent, band.name, handling->object, band.states);
    }
  }
  return Result{.json = json.dump(), .text = text + "\n"};
}

}  // namespace empower
