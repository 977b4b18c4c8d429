#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/random.h"

namespace empower {

// Joins episodes where they cross, so that a row can have a goal that no single episode reaches
// from it (after Ghugare et al., 2024). Row i of a batch is at `starts` i and has its goal at
// `ends` i, both [rows, positions]. With probability `chance`, again and again, it goes on as a
// row that starts near its goal and ends well farther away. Returns the row whose goal each row
// ends up with.
std::vector<int64_t> Stitch(const Matrix& starts, const Matrix& ends, double chance, Rng& rng);

}  // namespace empower
