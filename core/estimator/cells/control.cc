#include "core/estimator/cells/control.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

namespace empower {
namespace {

constexpr int64_t kMostRows = 16'384;
// Rows of one episode are alike, and many columns are tested, so this is more than the usual 3.
constexpr double kLeastStandardErrors = 5;
constexpr double kLeastShareOfError = 0.01;
// A column that changes in fewer steps, such as a key's, may be controlled without that showing.
constexpr double kRarely = 0.2;

}  // namespace

Control TestControl(const Fitting& fitting, const Scaler& scaler, const ActionCode& code,
                    const std::vector<int64_t>& columns, int64_t updates) {
  const TrainingLog& log = fitting.log;
  const auto states = [&](const at::Tensor& rows) {
    return scaler(log.observations.index_select(0, rows));
  };
  const auto actions = [&](const at::Tensor& rows) {
    return code.Encode(log.actions.index_select(0, rows));
  };
  const Displacements motion(fitting, [&](const at::Tensor& observations) {
    return Columns(scaler(observations), columns).contiguous();
  });
  const auto network = [&](int64_t inputs, int64_t outputs) {
    return Mlp(fitting.settings.Shape(inputs, outputs, false), fitting.rng, 0.1);
  };
  const int64_t size = log.observations.size(1);
  const Mlp usual_action = network(size, code.size());
  fitting.Regress(usual_action, updates, [&](const at::Tensor& rows) {
    return at::mse_loss(usual_action(states(rows)), actions(rows));
  });
  const auto surprises = [&](const at::Tensor& rows) {
    return actions(rows) - usual_action.Frozen()(states(rows));
  };
  const Mlp forward = network(size + code.size(), std::ssize(kLags) * std::ssize(columns));
  fitting.Regress(forward, updates, [&](const at::Tensor& rows) {
    return at::mse_loss(forward(at::cat({states(rows), surprises(rows)}, 1)), motion(rows));
  });

  const at::Tensor& all = log.held_rows.size(0) > 1 ? log.held_rows : log.training_rows;
  const at::Tensor rows =
      all.index_select(0, fitting.rng.Permutation(all.size(0)).slice(0, 0, kMostRows));
  const at::Tensor moved = motion(rows);
  const auto errors = [&](const at::Tensor& surprise) {
    return (forward.Frozen()(at::cat({states(rows), surprise}, 1)) - moved).square_();
  };
  const at::Tensor blind = errors(surprises(rows).roll(1, 0));
  const at::Tensor gains = blind - errors(surprises(rows));
  const at::Tensor chance = gains.std(0, /*unbiased=*/false) *
                            (kLeastStandardErrors / std::sqrt(static_cast<double>(rows.size(0))));
  const std::vector<float> affected =
      ToVector((gains.mean(0) > at::maximum(chance, kLeastShareOfError * blind.mean(0)))
                   .view({std::ssize(kLags), -1})
                   .any(0));
  const at::Tensor sample = TrainingLog::Draw(log.training_rows, kMostRows, fitting.rng);
  const std::vector<float> moving =
      ToVector(Columns(states(sample) != states(sample + 1), columns).to(at::kFloat).mean(0));

  Control control{.found = std::ranges::contains(affected, 1)};
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!control.found || affected[i] == 1 || (moving[i] > 0 && moving[i] < kRarely))
      control.columns.push_back(columns[i]);
  }
  return control;
}

}  // namespace empower
