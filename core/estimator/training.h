#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/estimator/model.h"
#include "core/estimator/settings.h"
#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/dataset.h"

namespace empower {

struct TrainingReport {
  int64_t updates = 0;
  double value_loss = 0;
  double policy_loss = 0;
  double cloning_weight = 0;
  double mean_empowerment = 0;
  double empowerment_deviation = 0;
};

using TrainingObserver = std::function<void(const TrainingReport&)>;

struct TrainingJob {
  EstimatorSettings settings;
  std::string env;                        // Recorded in the model; may be empty.
  std::vector<int64_t> position_columns;  // What counts as the future; empty for everything.
  uint64_t seed = 0;
  std::string device = "auto";
  fs::path out;  // If empty, nothing is written.
  bool overwrite = false;
  TrainingObserver on_report = [](const TrainingReport&) {};
};

// What a training needs in order to go on with the model that `out` holds; empty if there is none.
struct Continuation {
  SettingValues defaults;  // Those of its kind of model.
  std::string data_id;
  // How many the former rules found, if it was read by them. The id does not cover those.
  std::optional<int64_t> former_dead_ends;
};
Continuation ContinuationOf(const fs::path& out);

// Trains a model into `job.out`, showing progress. Once the skills are fitted, unfinished work is
// kept in "<out>.partial", on a stop too, so `out` only ever holds a finished model. Repeating a
// job resumes it, extends it, or returns its model at once; a different job is refused unless it
// overwrites. A training that diverges is OUT_OF_RANGE.
absl::StatusOr<Model> TrainModel(const Dataset& data, const TrainingJob& job,
                                 const std::stop_token& stop);

}  // namespace empower
