#include "core/methods/crl/stitching.h"

#include <algorithm>
#include <utility>

namespace empower {
namespace {

constexpr int64_t kNeighbours = 6;

float SquaredGap(std::span<const float> a, std::span<const float> b) {
  float square = 0;
  for (size_t i = 0; i < a.size(); ++i) square += (a[i] - b[i]) * (a[i] - b[i]);
  return square;
}

// Of the few rows that start nearest to the goal of `own`, the nearest that carries on from there;
// with none, `own`. A leg that stays among those few has no direction, and joining it to a far goal
// would teach standing still.
int64_t Onward(const Matrix& starts, const Matrix& ends, int64_t own) {
  const std::span<const float> joint = ends.Row(own);
  std::vector<std::pair<float, int64_t>> near(starts.rows());
  for (int64_t row = 0; row < std::ssize(near); ++row)
    near[row] = {SquaredGap(starts.Row(row), joint), row};
  const auto last = near.begin() + std::min(kNeighbours, std::ssize(near));
  std::ranges::partial_sort(near, last);
  const float reach = (last - 1)->first;
  const float first_leg = SquaredGap(starts.Row(own), joint);
  if (first_leg == 0 || first_leg < reach) return own;
  const auto found = std::find_if(near.begin(), last, [&](const auto& candidate) {
    const std::span<const float> end = ends.Row(candidate.second);
    const float second_leg = SquaredGap(joint, end);
    // Equal legs may turn by 104°, and a longer second leg by more.
    return second_leg >= reach && SquaredGap(starts.Row(own), end) > first_leg + (second_leg / 2);
  });
  return found == last ? own : found->second;
}

}  // namespace

std::vector<int64_t> Stitch(const Matrix& starts, const Matrix& ends, double chance, Rng& rng) {
  std::vector<int64_t> rows = AllColumns(starts.rows());
  std::vector<int64_t> next(rows.size(), -1);
  for (int64_t& row : rows) {
    while (rng.Uniform() < chance) {
      if (next[row] < 0) next[row] = Onward(starts, ends, row);
      row = next[row];
    }
  }
  return rows;
}

}  // namespace empower
