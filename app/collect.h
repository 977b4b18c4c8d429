#pragma once

#include <cstdint>
#include <string>

#include "app/result.h"

namespace empower {

struct CollectRequest {
  std::string env;
  std::string kind;
  int64_t episodes = 0;
  int64_t seed = 0;
  std::string expert;
  std::string out;
  bool overwrite = false;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
