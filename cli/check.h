#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"

namespace empower {

struct CheckCommand final : Command {
  std::string model;
  std::string env;
  int64_t steps = 300;
  int64_t repeats = 4;
  int64_t seed = 0;
  std::string device = "auto";
  std::string out = "skills.png";
  bool floor_cells = false;
  bool summary_only = false;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
