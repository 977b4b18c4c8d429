#include "services/estimator/model_info.h"

#include "lib/base/json.h"
#include "lib/data/dataset.h"
#include "lib/data/metadata.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelInfo, observation_size, action_size, position_columns, env,
                                   data_id, seed, updates_done, mean_empowerment)

namespace {

// The settings on which the weights after a given number of updates depend.
SettingValues LearningValues(const EstimatorSettings& settings) {
  SettingValues values = ValuesOf(settings);
  values.erase("estimator.updates");
  values.erase("estimator.threads");
  return values;
}

}  // namespace

SettingValues ModelInfo::Identity() const {
  SettingValues values = LearningValues(settings);
  values["the dataset"] = data_id;
  values["--env"] = env.empty() ? "not given" : env;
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
  return info;
}

}  // namespace empower
