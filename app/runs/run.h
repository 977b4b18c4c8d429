#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "app/estimates/train.h"
#include "app/result.h"
#include "app/runs/run_options.h"
#include "lib/data/data_options.h"
#include "lib/logs/log_files.h"

namespace empower {

// A whole run on this machine: with the services, or deterministically in this process.
struct RunRequest {
  RunOptions run;
  Sources data;
  DataOptions reading;
  std::string model;
  int64_t actors = 1;
  bool deterministic = false;
  bool overwrite = false;

  // What `demo` adds. Each runs while the folder is locked and known to be this run's.
  std::function<absl::Status()> make_data;
  std::function<absl::Status()> after_map;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;

  // --model, or where the run trains its own.
  std::string model_path() const;
  // Trains that one on `dataset`, or resumes or confirms it.
  absl::Status TrainOwnModel(const Dataset& dataset, const std::stop_token& stop) const;
};

// RunJob::Identity, with the settings that only the other services have.
SettingValues IdentityOfRun(const RunJob& job, const Settings& settings, const std::string& data_id,
                            const std::string& model_id);

}  // namespace empower
