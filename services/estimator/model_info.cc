#include "services/estimator/model_info.h"

#include <absl/strings/str_join.h>

#include "lib/base/json.h"
#include "lib/data/dataset.h"
#include "lib/data/metadata.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelInfo, observation_size, action_size, observation_names,
                                   observation_low, observation_high, position_columns, env,
                                   data_id, seed, updates_done, mean_empowerment, found_control)

namespace {

// The settings on which the weights after a given number of updates depend.
SettingValues LearningValues(const EstimatorSettings& settings) {
  SettingValues values = ValuesOf(settings);
  values.erase("estimator.updates");
  values.erase("estimator.threads");
  values.erase("estimator.checkpoint_seconds");
  return values;
}

}  // namespace

std::vector<std::string> ModelInfo::ColumnNames() const {
  return observation_names.empty() ? std::vector<std::string>(observation_size) : observation_names;
}

SettingValues ModelInfo::Identity() const {
  SettingValues values = LearningValues(settings);
  values["the dataset"] = data_id;
  values["--env"] = env.empty() ? "not given" : env;
  values["--future"] = position_columns.empty() ? "all" : absl::StrJoin(position_columns, ",");
  values["--seed"] = absl::StrCat(seed);
  return values;
}

void ModelInfo::Save(TensorFile& file) const {
  file.metadata["info"] = Json(*this).dump();
  file.metadata["settings"] = Json(LearningValues(settings)).dump();
}

absl::StatusOr<ModelInfo> ModelInfo::Load(const TensorFile& file) {
  ASSIGN_OR_RETURN(ModelInfo info, MetadataAs<ModelInfo>(file, "info"));
  ASSIGN_OR_RETURN(info.settings, MetadataAsSettings<EstimatorSettings>(file));
  RETURN_IF_ERROR(CheckShape(info.observation_size, info.action_size, info.position_columns));
  for (const int64_t size : {std::ssize(info.ColumnNames()), std::ssize(info.observation_low),
                             std::ssize(info.observation_high)}) {
    if (size != info.observation_size)
      return Invalid("the columns' names or ranges are incomplete");
  }
  // A lower bound, checked before networks of these sizes are made.
  const EstimatorSettings& sizes = info.settings;
  const int64_t hidden = (sizes.depth - 1) * sizes.width;
  if (((info.observation_size + info.action_size + hidden + sizes.embedding_size) * sizes.width) +
          (sizes.readout_draws * std::min(sizes.skills, sizes.embedding_size)) >
      file.ValueCount()) {
    return Invalid("the arrays are smaller than the settings say");
  }
  return info;
}

}  // namespace empower
