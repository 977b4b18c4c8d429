#include "cli/map.h"

#include <absl/strings/str_format.h>

#include "cli/inputs.h"
#include "lib/base/json.h"
#include "lib/base/statistics.h"
#include "lib/report/pictures.h"

namespace empower {
namespace {

// Enough for dozens of states in each square of the picture.
constexpr int64_t kMaxStates = 100'000;

// Without a world, the plane is that of the first two columns.
EmpowermentMap MapOf(const World* world, const Matrix& states, const std::vector<float>& values) {
  EmpowermentMap map{.values = {values.begin(), values.end()}};
  if (world != nullptr) {
    map.plan = world->spec().plan;
  } else {
    map.x_label = "column 0";
    map.y_label = states.columns > 1 ? "column 1" : "";
  }
  for (int64_t row = 0; row < states.rows(); ++row) {
    const std::span<const float> state = states.Row(row);
    map.positions.push_back(world != nullptr
                                ? world->spec().PositionOf(state)
                                : Point{.x = state[0], .y = state.size() > 1 ? state[1] : 0});
  }
  return map;
}

}  // namespace

void MapCommand::Declare(Flags& flags) {
  flags.Required("--model", model, "A model from `empower train`");
  flags.Required("--data", data, "The .npz dataset whose states are drawn");
  flags.Optional("--env", env, "Whose walls to draw (default: the model's environment)");
  flags.Required("--out", out, "The .png file to write");
  flags.Device(device);
}

absl::StatusOr<Result> MapCommand::Run(const std::stop_token& /*stop*/) const {
  RETURN_IF_ERROR(CheckPicturePath(out));
  ASSIGN_OR_RETURN(const PlacedModel placed, LoadModelFor(env, model, device));
  ASSIGN_OR_RETURN(const Dataset dataset, LoadDatasetFor(placed.world, data));
  const Matrix states = dataset.observations.Thinned(kMaxStates);
  ASSIGN_OR_RETURN(const std::vector<float> values, Within(data, placed.model.Empowerment(states)));
  const EmpowermentMap map = MapOf(placed.world, states, values);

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
  return Result{.json = json.dump(), .text = text + "\n"};
}

}  // namespace empower
