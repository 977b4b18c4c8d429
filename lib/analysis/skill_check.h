#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/envs/world.h"

namespace empower {

// The skills under test. Both functions must be thread-safe.
struct Skills {
  int64_t count = 0;
  double discount = 0;
  // Row z of the result is skill z's action in row z of the states.
  std::function<absl::StatusOr<Matrix>(const Matrix& states)> act;
  std::function<absl::StatusOr<std::vector<float>>(const Matrix& states)> empowerment;
};

// Every skill, rolled out from one state at the centre of a cell.
struct CellRollouts {
  double estimated = 0;     // Ê of that state.
  double measured = 0;      // Mutual information between skill and discounted future cell.
  std::vector<Path> paths;  // By skill; empty where the simulator became unstable.
};

// One result for each of the plan's cells, on all cores.
absl::StatusOr<std::vector<CellRollouts>> RollOutSkills(const World& world, const Skills& skills,
                                                        int64_t steps, uint64_t seed,
                                                        const std::stop_token& stop);

// I(path; cell) in nats, for a uniformly drawn non-empty path and its position at a time t drawn
// with weight discount^t. Positions outside every cell count as one more cell. With `partners`, a
// second path for each, the two cells count together.
double MutualInformation(const std::vector<Path>& paths, const std::vector<Area>& cells,
                         double discount, const std::vector<Path>& partners = {});

}  // namespace empower
