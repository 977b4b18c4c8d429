#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"

namespace empower {

struct EvalCommand final : Command {
  std::string run;
  std::string task;
  int64_t episodes = 100;
  int64_t seed = 0;
  std::string out;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
