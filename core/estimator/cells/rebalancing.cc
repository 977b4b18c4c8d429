#include "core/estimator/cells/rebalancing.h"

#include <ATen/ATen.h>

namespace empower {
namespace {

constexpr int64_t kLabelledRows = 16'384;  // At a time.
constexpr int64_t kActionKinds = 16;
constexpr int64_t kClusteredActions = 4096;
constexpr double kMostBoost = 16;  // For a few actions among a habit's many.

// For each entry of `labels`, how many are equal to it.
at::Tensor Multiplicity(const at::Tensor& labels) {
  return at::bincount(labels).index_select(0, labels).to(at::kFloat);
}

}  // namespace

TrainingLog Rebalanced(const TrainingLog& log, const FutureCells& cells, const ActionCode& code) {
  const auto actions = [&](const at::Tensor& rows) {
    return code.Encode(log.actions.index_select(0, rows));
  };
  TensorRng rng(0);  // A resumed training must find the same kinds.
  const at::Tensor sample = TrainingLog::Draw(log.training_rows, kClusteredActions, rng);
  const at::Tensor kinds =
      code.discrete() ? at::eye(code.size()) : Cluster(actions(sample), kActionKinds, rng).first;

  const at::Tensor cell = InBlocks(log.training_rows, kLabelledRows, [&](const at::Tensor& rows) {
    return cells.Shares(log.observations.index_select(0, rows)).argmax(1);
  });
  const at::Tensor kind = InBlocks(log.training_rows, kLabelledRows, [&](const at::Tensor& rows) {
    return at::cdist(actions(rows), kinds).argmin(1);
  });

  const at::Tensor visits = Multiplicity(cell);
  const at::Tensor share = Multiplicity((cell * kinds.size(0)) + kind) / visits;
  // The share of the row's cell that its habit takes, or a half if it has none.
  const at::Tensor habit =
      at::full({cells.count()}, 0.5).scatter_reduce_(0, cell, share, "amax").index_select(0, cell);
  const at::Tensor balance =
      at::where(share > 0.5, 0.5 / share, (0.5 / (1 - habit)).clamp_max_(kMostBoost));
  const at::Tensor weights = visits.rsqrt();
  TrainingLog rebalanced = log;
  rebalanced.training_rows = log.training_rows.repeat_interleave(
      (2 * weights / weights.mean() * balance).round_().clamp_min_(1).to(at::kLong));
  return rebalanced;
}

}  // namespace empower
