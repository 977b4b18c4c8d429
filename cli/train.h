#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"
#include "cli/settings.h"
#include "core/estimator/training.h"
#include "lib/data/data_options.h"

namespace empower {

struct TrainCommand final : Command {
  std::string data;
  DataOptions reading;
  std::string future;
  std::string env;
  int64_t steps = 0;
  int64_t seed = 0;
  std::string device = "auto";
  std::string out;
  std::string report;
  bool overwrite = false;
  SettingsFlags settings;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;

  // The flags besides --data and --out, which `serve estimator` shares.
  void DeclareTraining(Flags& flags);
  absl::StatusOr<Model> Train(const TrainingObserver& observer, const std::stop_token& stop) const;
};

}  // namespace empower
