#include "core/estimator/model_info.h"

#include <absl/strings/str_join.h>

#include "lib/base/json.h"
#include "lib/data/dataset.h"
#include "lib/data/float_rows.h"
#include "lib/data/metadata.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CellLayout, future_columns, live_cells, dead_cells, offsets,
                                   choices, states, distilled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Footprint, columns, squares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Support, low, high, footprints)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, control, prediction, drift)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelInfo, observation_size, action_size, observation_names,
                                   action_names, position_columns, env, data_id, former_reading,
                                   dead_ends, seed, updates_done, mean_empowerment, layout, support,
                                   verdict)

namespace {

// Version 1 had only the Gaussian model, the columns' ranges, and the test for control.
void UpgradeVersion1(Json& info, SettingValues& settings) {
  settings["estimator.model"] = "gaussian";
  info.update({{"action_names", Json::array()},
               {"dead_ends", 0},
               {"layout", CellLayout()},
               {"support",
                {{"low", info["observation_low"]},
                 {"high", info["observation_high"]},
                 {"footprints", Json::array()}}},
               {"verdict", Verdict{.control = info["found_control"] != false}}});
}

// A lower bound on the values in a model's arrays, checked before networks of its sizes are made.
int64_t LeastValues(const ModelInfo& info) {
  const EstimatorSettings& sizes = info.settings;
  const CellLayout& layout = info.layout;
  const int64_t cells = layout.live_cells + layout.dead_cells;
  const int64_t centres = cells * std::ssize(layout.future_columns);
  if (layout.states > 0) return centres + (layout.states * (info.observation_size + sizes.skills));
  const int64_t hidden = (sizes.depth - 1) * sizes.width;
  const int64_t network =
      (info.observation_size + layout.offsets + hidden + sizes.embedding_size) * sizes.width;
  const int64_t actions = (layout.choices > 0 ? layout.choices : info.action_size) * sizes.width;
  if (sizes.is_gaussian()) {
    return network + actions + (sizes.readout_draws * std::min(sizes.skills, sizes.embedding_size));
  }
  return network + (actions * (layout.choices > 0 ? 1 : sizes.moves)) + centres +
         (cells * (cells + (sizes.skills * sizes.embedding_size)));
}

absl::Status CheckLayout(const ModelInfo& info) {
  constexpr int64_t kMost = 1 << 16;
  const CellLayout& layout = info.layout;
  RETURN_IF_ERROR(CheckShape(info.observation_size, info.action_size, layout.future_columns));
  for (const Footprint& footprint : info.support.footprints) {
    for (const int64_t column : footprint.columns)
      RETURN_IF_ERROR(CheckShape(info.observation_size, info.action_size, {column}));
  }
  const auto [least, most] = std::minmax(
      {layout.live_cells, layout.dead_cells, layout.offsets, layout.choices, layout.states});
  const bool complete = !layout.future_columns.empty() && layout.live_cells > 0 &&
                        (layout.states == 0 || layout.choices > 0);
  if (least < 0 || most > kMost || layout.choices > kMaxChoices ||
      (info.settings.is_gaussian() ? most > 0 : !complete)) {
    return Invalid("the numbers of cells, offsets, choices or states are impossible");
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> ModelInfo::ColumnNames() const {
  return observation_names.empty() ? std::vector<std::string>(observation_size) : observation_names;
}

std::string ModelInfo::Label(int64_t column) const {
  const std::string name = ColumnNames()[column];
  return name.empty() ? absl::StrCat("column ", column) : name;
}

SettingValues ModelInfo::Identity() const {
  SettingValues values = LearningValuesOf(settings);
  values["the dataset"] = data_id;
  values["--env"] = env.empty() ? "not given" : env;
  values["--future"] = position_columns.empty() ? "all" : absl::StrJoin(position_columns, ",");
  if (!settings.is_gaussian()) values["the number of dead ends"] = absl::StrCat(dead_ends);
  values["--seed"] = absl::StrCat(seed);
  return values;
}

void ModelInfo::Save(TensorFile& file) const {
  file.metadata["info"] = Json(*this).dump();
  file.metadata["settings"] = Json(LearningValuesOf(settings)).dump();
}

absl::StatusOr<ModelInfo> ModelInfo::Load(const TensorFile& file) {
  ASSIGN_OR_RETURN(Json stored, MetadataAs<Json>(file, "info"));
  ASSIGN_OR_RETURN(SettingValues settings, MetadataAs<SettingValues>(file, "settings"));
  if (stored.contains("found_control")) UpgradeVersion1(stored, settings);
  if (stored.contains("layout") && stored["layout"].is_object()) {
    stored["layout"].emplace("offsets", 0);        // Version 2 had none.
    stored["layout"].emplace("distilled", false);  // Up to version 4.
  }
  if (stored.is_object()) stored.emplace("former_reading", true);  // Up to version 3.
  ASSIGN_OR_RETURN(ModelInfo info, Within("info", ParseJson<ModelInfo>(stored.dump())));
  ASSIGN_OR_RETURN(info.settings, SettingsFrom<EstimatorSettings>(settings));
  RETURN_IF_ERROR(CheckShape(info.observation_size, info.action_size, info.position_columns));
  for (const int64_t size : {std::ssize(info.ColumnNames()), std::ssize(info.support.low),
                             std::ssize(info.support.high)}) {
    if (size != info.observation_size)
      return Invalid("the columns' names or ranges are incomplete");
  }
  RETURN_IF_ERROR(CheckLayout(info));
  if (LeastValues(info) > file.ValueCount())
    return Invalid("the arrays are smaller than the settings say");
  return info;
}

}  // namespace empower
