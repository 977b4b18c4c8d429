#pragma once

#include <cstdint>
#include <string>

#include "app/result.h"

namespace empower {

struct EvalRequest {
  std::string run;
  std::string task;
  int64_t episodes = 100;
  int64_t seed = 0;
  std::string out;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
