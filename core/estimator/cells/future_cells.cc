#include "core/estimator/cells/future_cells.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "lib/nn/operations.h"

namespace empower {
namespace {

constexpr int64_t kSampleValues = 400'000;
constexpr int64_t kPointsPerCentre = 16;
constexpr int kRounds = 30;
// A border's variance, in units of a state's around its centre. Sharper ones would count detail
// that the futures' network cannot follow.
constexpr double kBorderVariance = 2;
constexpr double kLeastVariance = 1e-4;  // Discrete states are their own centres.

// k-means++ seeding: each next point is drawn by its squared distance from those before.
at::Tensor SpreadOut(const at::Tensor& points, int64_t count, TensorRng& rng) {
  const at::Tensor columns = points.t().contiguous();
  at::Tensor gaps = at::full({points.size(0)}, 1e12);
  std::vector<int64_t> chosen;
  for (const float draw : ToVector(rng.Uniform({count}))) {
    const at::Tensor sums = gaps.cumsum(0, at::kDouble);
    const auto total = sums[-1].item<double>();
    if (!(total > 0)) break;
    chosen.push_back(at::searchsorted(sums, draw * total, false, /*right=*/true).item<int64_t>());
    gaps = at::minimum(gaps, (columns - points[chosen.back()].unsqueeze(1)).square_().sum(0));
  }
  return points.index_select(0, at::tensor(chosen));
}

// −‖point − centre‖², up to a constant for each point.
at::Tensor Nearness(const at::Tensor& points, const at::Tensor& centres) {
  return InnerProducts(points, 2 * centres).sub_(centres.square().sum(1));
}

}  // namespace

std::pair<at::Tensor, double> Cluster(const at::Tensor& points, int64_t count, TensorRng& rng) {
  const at::Tensor even = SpreadOut(points, kPointsPerCentre * count, rng);
  at::Tensor centres = SpreadOut(even, count, rng);
  at::Tensor nearest;
  for (int round = 0; round < kRounds; ++round) {
    nearest = at::cdist(even, centres, 2, /*compute_mode=*/2).argmin(1);
    const at::Tensor sizes = at::bincount(nearest, {}, centres.size(0)).unsqueeze(1);
    centres =
        at::where(sizes > 0, at::zeros_like(centres).index_add_(0, nearest, even) / sizes, centres);
  }
  return {centres, (even - centres.index_select(0, nearest)).square().mean().item<double>()};
}

FutureCells::FutureCells(int64_t observation_size, const CellLayout& layout)
    : scaler(observation_size, at::kCPU),
      columns(layout.future_columns),
      live_count(layout.live_cells),
      centres(at::zeros({layout.live_cells + layout.dead_cells, std::ssize(columns)})),
      sharpness(at::zeros({})) {}

FutureCells FutureCells::Fit(const TrainingLog& log, const Scaler& scaler, int64_t count,
                             CellLayout& layout, TensorRng& rng) {
  FutureCells cells(log.observations.size(1), layout);
  cells.scaler = scaler;
  const auto cluster = [&](const at::Tensor& chosen, int64_t most) {
    const int64_t size =
        std::clamp<int64_t>(kSampleValues / std::ssize(cells.columns), 2000, 20'000);
    const at::Tensor rows = chosen.nonzero().flatten();
    const at::Tensor sample = rows.size(0) > size ? TrainingLog::Draw(rows, size, rng) : rows;
    return Cluster(cells.Places(log.observations.index_select(0, sample)), most, rng);
  };
  at::Tensor dead_centres = cells.centres.slice(0, 0, 0);
  if (const auto share = log.dead.to(at::kFloat).mean().item<double>(); share > 0) {
    const int64_t most = std::llround(share * static_cast<double>(count));
    dead_centres = cluster(log.dead, std::clamp<int64_t>(most, 1, count / 2)).first;
  }
  const auto [live_centres, variance] = cluster(~log.dead, count - dead_centres.size(0));
  cells.centres = at::cat({live_centres, dead_centres});
  cells.sharpness.fill_(0.5 / std::max(kBorderVariance * variance, kLeastVariance));
  layout.live_cells = cells.live_count = live_centres.size(0);
  layout.dead_cells = dead_centres.size(0);
  return cells;
}

at::Tensor FutureCells::Places(const at::Tensor& observations) const {
  return Columns(scaler(observations), columns).contiguous();
}

at::Tensor FutureCells::Shares(const at::Tensor& observations, const at::Tensor& dead) const {
  return SharesAt(Places(observations), dead);
}

at::Tensor FutureCells::SharesAt(const at::Tensor& places, const at::Tensor& dead) const {
  constexpr float kNever = -1e30F;
  const at::Tensor logits = Nearness(places, centres).mul_(sharpness);
  if (dead.defined()) {
    logits.masked_fill_((at::arange(count()) >= live_count) != dead.unsqueeze(1), kNever);
  } else {
    logits.slice(1, live_count).fill_(kNever);
  }
  // Arithmetic on numbers that are nearly too small for float32 is very slow.
  return at::threshold(logits.softmax(1), 1e-8, 0);
}

void FutureCells::Name(NamedTensors& tensors) const {
  scaler.Name("input", tensors);
  tensors["cells.centres"] = centres;
  tensors["cells.sharpness"] = sharpness;
}

at::Tensor Information(const at::Tensor& futures) {
  const auto entropy = [](const at::Tensor& p) {
    return -p.clamp_min(1e-20).log_().mul_(p).sum(-1);
  };
  return (entropy(futures.mean(0)) - entropy(futures).mean(0))
      .clamp_(0, std::log(static_cast<double>(futures.size(0))));
}

}  // namespace empower
