#pragma once

#include <cstdint>

#include "app/result.h"
#include "app/runs/run.h"

namespace empower {

// collect, train, map, check and run, into one folder.
struct DemoRequest {
  RunRequest learning;
  int64_t episodes = 0;

  DemoRequest() { learning.run.env = WorldNames().front(); }

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
