#pragma once

#include <string>

#include "cli/command.h"

namespace empower {

struct MapCommand final : Command {
  std::string model;
  std::string data;
  std::string observations;
  std::string columns;
  std::string env;
  std::string device = "auto";
  std::string out;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
