#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/settings.h"
#include "lib/base/status.h"
#include "lib/data/tensor_file.h"
#include "services/estimator/settings.h"

namespace empower {

inline constexpr FileFormat kModelFormat{.name = "empower-estimator", .version = 1};

// What a model file says about itself.
struct ModelInfo {
  EstimatorSettings settings;
  int64_t observation_size = 0;
  int64_t action_size = 0;
  std::vector<std::string> observation_names;  // Empty if the data had none.
  std::vector<float> observation_low;          // The data's range, by column.
  std::vector<float> observation_high;
  std::vector<int64_t> position_columns;  // What counts as the future; empty for everything.
  std::string env;                        // Empty if unknown.
  std::string data_id;
  uint64_t seed = 0;
  int64_t updates_done = 0;
  double mean_empowerment = 0;  // Over a sample of the training data.
  bool found_control = true;    // False if the data's actions showed no effect.

  // One name for each column, which is empty if the data had none.
  std::vector<std::string> ColumnNames() const;
  // All that must be equal for one training to continue another.
  SettingValues Identity() const;

  void Save(TensorFile& file) const;
  static absl::StatusOr<ModelInfo> Load(const TensorFile& file);
};

}  // namespace empower
