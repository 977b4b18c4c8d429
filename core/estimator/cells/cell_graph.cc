#include "core/estimator/cells/cell_graph.h"

#include <ATen/ATen.h>

#include <cmath>
#include <ranges>
#include <vector>

namespace empower {
namespace {

constexpr int64_t kCountedRows = 16'384;
constexpr double kDeadEndReward = -1;

// Each next one is the farthest from those before. They repeat if the cells are too few.
std::vector<int64_t> Homes(const at::Tensor& centres, int64_t count) {
  const at::Tensor distances = at::cdist(centres, centres);
  at::Tensor gaps = centres.square().sum(1);
  std::vector<int64_t> homes;
  for (int64_t i = 0; i < count; ++i) {
    homes.push_back(i < centres.size(0) ? gaps.argmax().item<int64_t>()
                                        : homes[i - centres.size(0)]);
    gaps = i == 0 ? distances[homes[i]].clone() : at::minimum(gaps, distances[homes[i]]);
    gaps[homes[i]] = -1;
  }
  return homes;
}

}  // namespace

CellGraph::CellGraph(const TrainingLog& log, const FutureCells& cells, double discount)
    : centres_(cells.centres), live_count_(cells.live_count) {
  const int64_t count = cells.count();
  const at::Tensor own = at::empty({log.observations.size(0)}, at::kLong);
  overlap_ = at::zeros({count, count});
  for (const auto& [states, dead, own_part] :
       std::views::zip(log.observations.split(kCountedRows), log.dead.split(kCountedRows),
                       own.split(kCountedRows))) {
    const at::Tensor shares = cells.Shares(states, dead);
    overlap_.index_add_(0, own_part.copy_(shares.argmax(1)), shares);
  }
  overlap_ /= overlap_.sum(1, true).clamp_min(1);

  const at::Tensor from = at::cat({log.training_rows, log.held_rows});
  const at::Tensor pairs = (own.index_select(0, from) * count) + own.index_select(0, from + 1);
  const at::Tensor same = at::eye(count, at::kDouble);
  at::Tensor steps = at::bincount(pairs, {}, count * count).view({count, count}) + (1e-6 * same);
  leads_to_ = steps > 0;
  for (int64_t length = 1; length < count; length *= 2)
    leads_to_ = at::mm(leads_to_.to(at::kFloat), leads_to_.to(at::kFloat)) > 0;
  steps /= steps.sum(1, true);
  const at::Tensor visits = at::linalg_inv(same - (discount * steps));
  arrival_ = visits / visits.diagonal();
}

at::Tensor CellGraph::Reach() const {
  return at::mm(leads_to_.to(at::kFloat), 4 * overlap_).clamp_max_(1);
}

at::Tensor CellGraph::SkillRewards(int64_t skills, TensorRng& rng) const {
  const int64_t count = centres_.size(0);
  const double best = std::log(static_cast<double>(count));
  const at::Tensor rewards = at::zeros({skills, count});
  for (int64_t skill = 0; int64_t home : Homes(centres_, skills)) {
    const at::Tensor reward = rewards[skill++];
    const at::Tensor left = at::ones({count}, at::kBool);
    const at::Tensor lots = rng.Uniform({count}) + 1;
    for (int choice = 0; left.any().item<bool>(); ++choice) {
      const at::Tensor served = (leads_to_.select(1, home) & left).nonzero().flatten();
      const at::Tensor ranks =
          (-arrival_.select(1, home).index_select(0, served)).argsort().argsort();
      const double prize = choice == 0 ? best : (best / 2) - std::log(choice);
      reward.index_copy_(0, served, prize - ranks.to(at::kFloat).log1p());
      if (choice > 0 && home >= live_count_) reward[home] = kDeadEndReward + (prize / 10);
      left.index_fill_(0, served, false);
      home = (lots * left).argmax().item<int64_t>();
    }
  }
  return rewards - 1;
}

}  // namespace empower
