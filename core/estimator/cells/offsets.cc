#include "core/estimator/cells/offsets.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <functional>
#include <vector>

namespace empower {
namespace {

constexpr int64_t kMostColumns = 24;
constexpr int64_t kMostOffsets = 6;
constexpr int64_t kCandidates = 128;
constexpr double kBand = 0.07;  // A point within this distance is on a line.
// The share of points that must be on a line beyond those that independent columns would put there.
constexpr double kLeastExcess = 0.2;
constexpr double kMostShare = 0.9;  // Columns that never part only repeat each other.
// The features' scales, in bands.
constexpr double kFineSide = 1.7;
constexpr double kCoarseSide = 5;
constexpr double kNearness = 2.5;

struct Line {
  at::Tensor terms;  // [3]: the factors on x and y, and the constant.
  double excess = 0;
};

// Which of the points [n, 3], as (x, y, 1), are on each of the lines [3, ...].
at::Tensor AreOn(const at::Tensor& points, const at::Tensor& lines) {
  return points.matmul(lines).abs_() < kBand;
}

// RANSAC: the best of many lines through two points, fitted again to the points that are on it.
Line BestLine(const at::Tensor& x, const at::Tensor& y, TensorRng& rng) {
  const at::Tensor points = at::stack({x, y, at::ones_like(x)}, 1);
  const at::Tensor unpaired = at::stack({x, y.roll(1), at::ones_like(x)}, 1);
  const auto share = [](const at::Tensor& on) { return on.to(at::kFloat).mean(0); };
  const auto excess = [&](const at::Tensor& lines) {
    const at::Tensor paired = share(AreOn(points, lines));
    return (paired - share(AreOn(unpaired, lines))) * (paired < kMostShare);
  };
  const auto some = [&] { return points.index_select(0, rng.Below(x.size(0), {kCandidates})); };
  const at::Tensor first = some();
  at::Tensor lines = at::linalg_cross(first, some()).t();
  lines = lines / lines.slice(0, 0, 2).square().sum(0).sqrt().clamp_min(1e-6);
  const auto [most, best] = excess(lines).max(0);
  if (most.item<double>() < kLeastExcess) return {};

  const at::Tensor on =
      points.index({AreOn(points, lines.select(1, best.item<int64_t>()))}).slice(1, 0, 2);
  const at::Tensor normal = std::get<2>(at::linalg_svd(on - on.mean(0), false))[1];
  return {.terms = at::cat({normal, -normal.dot(on.mean(0)).view(1)}),
          .excess = most.item<double>()};
}

}  // namespace

Offsets::Offsets(int64_t columns, int64_t count) : lines(at::zeros({columns + 1, count})) {}

Offsets Offsets::Find(const at::Tensor& places, TensorRng& rng) {
  const int64_t columns = places.size(1);
  std::vector<Line> found;
  for (int64_t second = 1; second < std::min(columns, kMostColumns); ++second) {
    for (int64_t first = 0; first < second; ++first) {
      const Line line = BestLine(places.select(1, first), places.select(1, second), rng);
      if (line.excess == 0) continue;
      const at::Tensor rows = at::tensor({first, second, columns});
      found.emplace_back(at::zeros({columns + 1}).index_copy_(0, rows, line.terms), line.excess);
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Line::excess);
  Offsets offsets(columns, std::min(std::ssize(found), kMostOffsets));
  for (int64_t i = 0; i < offsets.count(); ++i) offsets.lines.select(1, i).copy_(found[i].terms);
  return offsets;
}

// Which side of each line a place is on, at a fine and a coarse scale, and whether it is on it.
at::Tensor Offsets::Features(const at::Tensor& places) const {
  const at::Tensor offsets = at::addmm(lines[-1], places, lines.slice(0, 0, -1)) / kBand;
  const at::Tensor nearness = (offsets / kNearness).square_().add_(1).reciprocal_();
  return at::cat({(offsets / kFineSide).tanh_(), (offsets / kCoarseSide).tanh_(), nearness}, 1)
      .mul_(2);
}

void Offsets::Name(NamedTensors& tensors) const {
  if (count() > 0) tensors["offsets.lines"] = lines;
}

}  // namespace empower
