#pragma once

#include <cstdint>
#include <string>

#include "app/result.h"
#include "app/settings.h"
#include "core/estimator/training.h"
#include "lib/data/data_options.h"
#include "lib/logs/log_files.h"

namespace empower {

struct TrainRequest {
  Sources data;
  DataOptions reading;
  std::string future;
  std::string env;
  int64_t steps = 0;
  int64_t seed = 0;
  std::string device = "auto";
  std::string out;
  std::string report;
  bool overwrite = false;
  SettingsSource settings;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;

  // `read` is the dataset if the caller has it already.
  absl::StatusOr<Model> Train(const TrainingObserver& observer, const std::stop_token& stop,
                              const Dataset* read = nullptr) const;
  Result Describe(const Model& model) const;
};

}  // namespace empower
