#pragma once

#include <string>

#include "cli/command.h"
#include "lib/data/data_options.h"

namespace empower {

struct InspectCommand final : Command {
  std::string data;
  DataOptions reading;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
