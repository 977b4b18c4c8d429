#include "app/estimates/map.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "lib/analysis/reach.h"
#include "lib/base/json.h"
#include "lib/base/statistics.h"
#include "lib/base/threads.h"
#include "lib/logs/roles.h"
#include "lib/report/pictures.h"

namespace empower {

absl::StatusOr<Result> MapRequest::Run(const std::stop_token& stop) const {
  RETURN_IF_ERROR(CheckPicturePath(out));
  ASSIGN_OR_RETURN(const PlacedModel placed, LoadModelFor(env, model, device));
  WarnIfUntrusted(placed.model, model);
  RETURN_IF_ERROR(AxesOf(columns, placed).status());
  ASSIGN_OR_RETURN(const StateStream stream, OpenStatesFor(placed.model, data, observations, stop));
  ASSIGN_OR_RETURN(const Matrix states, ReadThinned(stream, stop));
  if (states.rows() == 0) return Invalid(NameOf(data), " has no states");
  if (placed.world != nullptr)
    RETURN_IF_ERROR(placed.world->spec().CheckOnFloor(NameOf(data), states.Thinned(kSampleRows)));
  return WriteMap(placed, states, columns, out);
}

absl::StatusOr<Result> WriteMap(const PlacedModel& placed, const Matrix& states,
                                const std::string& columns, const std::string& out) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, AxesOf(columns, placed));
  ASSIGN_OR_RETURN(const std::vector<float> values, placed.model.Empowerment(states));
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
    if (kept.rows() > 2 * kMappedStates) {
      kept = kept.Thinned(kept.rows() / 2);
      stride *= 2;
    }
  }
}

absl::StatusOr<std::vector<int64_t>> AxesOf(const std::string& asked, const PlacedModel& placed) {
  const ModelInfo& info = placed.model.info();
  if (!asked.empty()) {
    ASSIGN_OR_RETURN(std::vector<int64_t> axes,
                     Within("--columns", ParseColumns(asked, info.ColumnNames())));
    if (axes.size() != 2) return Invalid("--columns takes two columns, such as 0,1");
    return axes;
  }
  const std::vector<int64_t>& position =
      placed.world != nullptr ? placed.world->spec().position_columns : info.position_columns;
  std::vector<int64_t> axes = position.empty() ? info.layout.future_columns : position;
  for (const int64_t column : {int64_t{0}, std::min<int64_t>(1, info.observation_size - 1)}) {
    if (!std::ranges::contains(axes, column)) axes.push_back(column);
  }
  axes.resize(2);
  if (position.empty()) std::ranges::sort(axes);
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
  map.x_label = placed.model.info().Label(axes[0]);
  map.y_label = placed.model.info().Label(axes[1]);
  return map;
}

}  // namespace empower
