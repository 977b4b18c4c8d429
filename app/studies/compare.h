#pragma once

#include <cstdint>
#include <string>

#include "app/result.h"
#include "app/runs/run.h"

namespace empower {

// Runs each method with each seed on one dataset and one model, and reports on them together.
struct CompareRequest {
  RunRequest shared;  // Its folder is the study's, and its seed the first.
  std::string methods = "crl,crl+empowerment,crl+origin,crl+shuffled";
  int64_t seeds = 5;
  int64_t parallel = 0;
  double level = 0.5;

  bool kubernetes = false;
  std::string image;
  std::string claim = "shared";

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
