#include "cli/inputs.h"

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>

namespace empower {
namespace {

// The share of a sample of the states that lies in none of the plan's cells.
double ShareOffTheFloor(const Dataset& data, const WorldSpec& spec) {
  const Matrix sample = data.observations.Thinned(2000);
  double outside = 0;
  for (int64_t row = 0; row < sample.rows(); ++row) {
    const Point position = spec.PositionOf(sample.Row(row));
    const auto holds = [&](const Area& cell) { return cell.Contains(position); };
    if (std::ranges::none_of(spec.plan.cells, holds)) ++outside;
  }
  return outside / static_cast<double>(sample.rows());
}

}  // namespace

std::string EnvHelp() { return "One of " + absl::StrJoin(WorldNames(), ", "); }

absl::StatusOr<const World*> OptionalWorld(const std::string& env) {
  if (env.empty()) return nullptr;
  return FindWorld(env);
}

absl::StatusOr<Dataset> LoadDatasetFor(const World* world, const std::string& path) {
  ASSIGN_OR_RETURN(Dataset data, LoadDataset(path));
  if (world == nullptr) return data;
  const WorldSpec& spec = world->spec();
  RETURN_IF_ERROR(spec.CheckSizes(path, data.observations.columns, data.actions.columns));
  if (const double share = ShareOffTheFloor(data, spec); share > 0.02) {
    return Invalid(absl::StrFormat("%s is not from %s: %.0f%% of its states are in or beyond walls",
                                   path, spec.name, 100 * share));
  }
  return data;
}

absl::StatusOr<PlacedModel> LoadModelFor(const std::string& env, const std::string& path,
                                         const std::string& device) {
  ASSIGN_OR_RETURN(const Model model, Model::Load(path, device));
  const ModelInfo& info = model.info();
  ASSIGN_OR_RETURN(const World* world, OptionalWorld(env.empty() ? info.env : env));
  if (world != nullptr) {
    if (!info.env.empty() && info.env != world->spec().name) {
      return Invalid(path, " was trained for ", info.env, ", not ", env);
    }
    RETURN_IF_ERROR(world->spec().CheckSizes(path, info.observation_size, info.action_size));
  }
  return PlacedModel{.model = model, .world = world};
}

absl::Status CheckPicturePath(const std::string& path) {
  if (absl::EndsWithIgnoreCase(path, ".png")) return absl::OkStatus();
  return Invalid("--out is '", path, "'; the picture is a PNG, so the name must end in .png");
}

}  // namespace empower
