#pragma once

#include <cstdint>

#include "cli/command.h"
#include "cli/run.h"

namespace empower {

// collect, train, map, check and run, into one folder.
struct DemoCommand final : Command {
  RunCommand learning;
  int64_t episodes = 0;

  DemoCommand() { learning.run.env = WorldNames().front(); }

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
