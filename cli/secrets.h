#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace empower {

struct SecretsCommand final : Command {
  std::string out;
  std::vector<std::string> hosts;
  bool overwrite = false;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
  bool has_json() const override { return false; }
};

}  // namespace empower
