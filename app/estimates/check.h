#pragma once

#include <cstdint>
#include <string>

#include "app/result.h"

namespace empower {

struct CheckRequest {
  std::string model;
  std::string env;
  int64_t steps = 300;
  int64_t repeats = 4;
  int64_t seed = 0;
  std::string device = "auto";
  std::string out = "skills.png";
  bool floor_cells = false;
  bool summary_only = false;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
