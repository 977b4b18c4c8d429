#pragma once

#include <string>

#include "cli/command.h"

namespace empower {

// Writes its CSV to stdout as it goes, so memory does not grow with the input.
struct ScoreCommand final : Command {
  std::string model;
  std::string states;
  std::string observations;
  bool mark = false;
  std::string device = "auto";

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
  bool has_json() const override { return false; }
};

}  // namespace empower
