#include "services/learner/methods/stitching.h"

#include <limits>

namespace empower {
namespace {

// Leaves out the row `own`, whose goal would lead back to itself.
int64_t Nearest(const Matrix& starts, std::span<const float> point, int64_t own) {
  int64_t nearest = own;
  float least = std::numeric_limits<float>::infinity();
  const float* start = starts.values.data();
  for (int64_t row = 0, rows = starts.rows(); row < rows; ++row) {
    float square = 0;
    for (const float value : point) {
      const float gap = *start++ - value;
      square += gap * gap;
    }
    if (square >= least || row == own) continue;
    least = square;
    nearest = row;
  }
  return nearest;
}

}  // namespace

std::vector<int64_t> Stitch(const Matrix& starts, const Matrix& ends, double chance, Rng& rng) {
  std::vector<int64_t> rows = AllColumns(starts.rows());
  std::vector<int64_t> next(rows.size(), -1);
  for (int64_t& row : rows) {
    while (rng.Uniform() < chance) {
      if (next[row] < 0) next[row] = Nearest(starts, ends.Row(row), row);
      row = next[row];
    }
  }
  return rows;
}

}  // namespace empower
