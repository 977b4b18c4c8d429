#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lib/data/dataset.h"

namespace empower {

// Whether each row is kept from training, to judge it: every tenth episode, or every twentieth of
// many. A log of few episodes is cut into segments instead, and a tiny one keeps nothing back.
inline std::vector<bool> HeldOutRows(const Dataset& data) {
  constexpr int64_t kLeastParts = 40;
  constexpr int64_t kLeastRows = 200;
  const int64_t rows = data.observations.rows();
  std::vector<int64_t> ends = data.episode_ends;
  if (std::ssize(ends) < kLeastParts) {
    ends.clear();
    for (int64_t part = 1; part <= kLeastParts; ++part) ends.push_back(rows * part / kLeastParts);
  }
  std::vector<bool> held(rows);
  const size_t period = ends.size() < 200 ? 10 : 20;
  for (size_t part = period / 2; rows >= kLeastRows && part < ends.size(); part += period)
    std::fill(held.begin() + ends[part - 1], held.begin() + ends[part], true);
  return held;
}

}  // namespace empower
