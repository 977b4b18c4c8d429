#pragma once

#include <cstdint>
#include <string>

#include "app/result.h"
#include "app/settings.h"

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

struct ExpertRequest {
  std::string env;
  int64_t steps = 1'280'000;
  int64_t seed = 0;
  std::string out;
  bool overwrite = false;
  SettingsSource settings;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
