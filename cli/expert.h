#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"
#include "cli/settings.h"

namespace empower {

struct ExpertCommand final : Command {
  std::string env;
  int64_t steps = 1'280'000;
  int64_t seed = 0;
  std::string out;
  bool overwrite = false;
  SettingsFlags settings;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
