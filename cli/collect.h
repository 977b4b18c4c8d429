#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"

namespace empower {

struct CollectCommand final : Command {
  std::string env;
  std::string kind;
  int64_t episodes = 0;
  int64_t seed = 0;
  std::string expert;
  std::string out;
  bool overwrite = false;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
