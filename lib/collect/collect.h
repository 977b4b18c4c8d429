#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "lib/base/status.h"
#include "lib/collect/expert.h"
#include "lib/data/dataset.h"
#include "lib/envs/world.h"

namespace empower {

struct CollectOptions {
  std::string kind;
  int64_t episodes = 0;
  uint64_t seed = 0;
  int threads = 1;
};

struct Collection {
  Dataset dataset;
  int64_t goals_reached = 0;
  int64_t dropped_episodes = 0;  // Unstable ones, each replaced by a new attempt.
};

// Records the world's tours. Equal seeds give equal data at any thread count. A request for more
// than 8 GiB of data is refused after its first episode.
absl::StatusOr<Collection> Collect(const World& world, const Expert& expert,
                                   const CollectOptions& options, const std::stop_token& stop);

}  // namespace empower
