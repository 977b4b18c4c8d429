#include "app/estimates/map.h"

#include <absl/strings/str_format.h>

#include "app/estimates/mapping.h"
#include "app/inputs.h"
#include "lib/analysis/reach.h"
#include "lib/base/json.h"
#include "lib/base/statistics.h"
#include "lib/logs/load.h"
#include "lib/report/pictures.h"

namespace empower {

absl::StatusOr<Result> MapRequest::Run(const std::stop_token& stop) const {
  RETURN_IF_ERROR(CheckPicturePath(out));
  ASSIGN_OR_RETURN(const PlacedModel placed, LoadModelFor(env, model, device));
  WarnIfUntrusted(placed.model, model);
  RETURN_IF_ERROR(AxesOf(columns, placed).status());
  ASSIGN_OR_RETURN(const StateStream stream, OpenStatesFor(placed.model, data, observations, stop));
  ASSIGN_OR_RETURN(const Matrix states, ReadThinned(stream, stop));
  if (states.rows() == 0) return Invalid(data, " has no states");
  if (placed.world != nullptr)
    RETURN_IF_ERROR(placed.world->spec().CheckOnFloor(data, states.Thinned(kSampleRows)));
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

}  // namespace empower
