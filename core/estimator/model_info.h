#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/estimator/settings.h"
#include "core/estimator/support.h"
#include "core/estimator/verdict.h"
#include "lib/base/settings.h"
#include "lib/base/status.h"
#include "lib/data/tensor_file.h"

namespace empower {

inline constexpr FileFormat kModelFormat{.name = "empower-estimator", .version = 5};

// The sizes of a cell model that follow from its data.
struct CellLayout {
  std::vector<int64_t> future_columns;  // Those that the cells are cut from.
  int64_t live_cells = 0;
  int64_t dead_cells = 0;
  int64_t offsets = 0;     // Pairs of those columns that often move in step.
  int64_t choices = 0;     // Of action, or 0 if actions are continuous.
  int64_t states = 0;      // In its table, or 0 if it has networks.
  bool distilled = false;  // Whether one more network gives Ê.
};

// What a model file says about itself.
struct ModelInfo {
  EstimatorSettings settings;
  int64_t observation_size = 0;
  int64_t action_size = 0;
  std::vector<std::string> observation_names;  // Empty if the data had none.
  std::vector<std::string> action_names;       // By number; empty unless the actions were named.
  std::vector<int64_t> position_columns;       // What counts as the future; empty for everything.
  std::string env;                             // Empty if unknown.
  std::string data_id;
  bool former_reading = false;  // Whether files must be read for it by Rules::kFormer.
  int64_t dead_ends = 0;        // In the data.
  uint64_t seed = 0;
  int64_t updates_done = 0;
  double mean_empowerment = 0;  // Over a sample of the training data.
  CellLayout layout;
  Support support;
  Verdict verdict;

  // One name for each column, which is empty if the data had none.
  std::vector<std::string> ColumnNames() const;
  // A column's name, or else "column N".
  std::string Label(int64_t column) const;
  // Whether the user or the environment said which columns are the future.
  bool HasNamedFuture() const { return settings.future != "state" && !position_columns.empty(); }
  // Those columns, or else all.
  std::vector<int64_t> FutureColumns() const {
    return HasNamedFuture() ? position_columns : AllColumns(observation_size);
  }
  // All that must be equal for one training to continue another.
  SettingValues Identity() const;

  void Save(TensorFile& file) const;
  static absl::StatusOr<ModelInfo> Load(const TensorFile& file);
};

}  // namespace empower
