#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"
#include "cli/run.h"

namespace empower {

// Runs each method with each seed on one dataset and one model, and reports on them together.
struct CompareCommand final : Command {
  RunCommand shared;  // Its folder is the study's, and its seed the first.
  std::string methods = "crl,crl+empowerment,crl+origin,crl+shuffled";
  int64_t seeds = 5;
  int64_t parallel = 0;
  double level = 0.5;

  bool kubernetes = false;
  std::string image;
  std::string claim = "shared";

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
