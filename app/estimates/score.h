#pragma once

#include <string>

#include "app/result.h"
#include "lib/logs/log_files.h"

namespace empower {

// Writes its CSV to stdout as it goes, so memory does not grow with the input.
struct ScoreRequest {
  std::string model;
  Sources states;
  std::string observations;
  bool mark = false;
  std::string device = "auto";

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
