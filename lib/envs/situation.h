#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/matrix.h"

namespace empower {

// What an agent acts on, with a row for each of several episodes.
struct Situation {
  Matrix observations;
  Matrix goals;                 // Observations in which the goal is reached.
  std::vector<uint64_t> seeds;  // Each the same throughout its episode.
  std::vector<int64_t> steps;   // Taken so far.
  // The agent's own: what it had in mind at the last step, which it replaces as it acts. It stays
  // empty for an agent without memory.
  Matrix intents;
};

}  // namespace empower
