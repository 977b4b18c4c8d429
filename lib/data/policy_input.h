#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/matrix.h"

namespace empower {

// What an agent acts on, with a row for each of several episodes.
struct PolicyInput {
  Matrix observations;
  Matrix goals;                 // Observations in which the goal is reached.
  std::vector<uint64_t> seeds;  // Each the same throughout its episode.
  std::vector<int64_t> steps;   // Taken so far.
  // The goal and skill that a policy with skills is carrying out, which it renews as it acts.
  // Empty for other policies.
  Matrix intents;
};

}  // namespace empower
