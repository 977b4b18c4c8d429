#include "core/estimator/cells/distilled.h"

#include <ATen/ATen.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "lib/nn/fourier_features.h"

namespace empower {
namespace {

constexpr int64_t kStatesPerUpdate = 16;  // How many are scored in full.
constexpr int64_t kCopiesOfARow = 16;     // The most, on average.
constexpr double kMostShift = 0.3;        // In each column's deviations.
constexpr double kDistillingRate = 1e-2;
constexpr int64_t kTestedStates = 2048;

// The error in nats that is accepted, given Ê's deviation. Two trainings differ by more.
double MostError(double deviation) { return std::clamp(0.2 * deviation, 0.001, 0.04); }

// Logged states, moved by small random amounts. The log alone has too few at edges and in seldom
// visited places, and would let the network learn its rows by heart.
at::Tensor StatesNearTheLog(const Fitting& fitting, const Moments& observations,
                            const at::Tensor& dead_ends, int64_t count) {
  TensorRng& rng = fitting.rng;
  // With the rows that follow, episodes' last ones are among them.
  const at::Tensor rows =
      TrainingLog::Draw(fitting.log.training_rows, count, rng) + rng.Below(2, {count});
  if (dead_ends.size(0) > 0)
    rows.slice(0, 0, count / 16).copy_(TrainingLog::Draw(dead_ends, count / 16, rng));
  const int64_t columns = fitting.log.observations.size(1);
  return rng.Normal({count, columns})
      .mul_(kMostShift * rng.Uniform({count, 1}).square_())
      .mul_(View(observations.deviation, columns))
      .add_(fitting.log.observations.index_select(0, rows));
}

}  // namespace

Distilled::Distilled(const ModelInfo& info, TensorRng& rng)
    : fine_columns_(FewOrNone(info.layout.future_columns)),
      octaves_(info.settings.position_octaves),
      most_nats_(std::log(info.settings.skills)),
      scaler_(info.observation_size, at::kCPU),
      network_(info.settings.Shape(
                   info.observation_size + FourierFeatureCount(fine_columns_, octaves_), 1),
               rng, 0.1) {}

int64_t Distilled::Updates(const EstimatorSettings& settings) {
  return 2 * settings.behaviour_updates;
}

std::optional<Distilled> Distilled::Fit(const Estimate& full, const ModelInfo& info,
                                        const Moments& observations, const Fitting& fitting) {
  const TrainingLog& log = fitting.log;
  const int64_t updates = Updates(info.settings);
  const at::Tensor dead_ends = log.dead.nonzero().squeeze(1);
  const int64_t count =
      std::min(kStatesPerUpdate * updates, kCopiesOfARow * log.observations.size(0));
  const at::Tensor states =
      StatesNearTheLog(fitting, observations, dead_ends, fitting.AtMost(count));
  const at::Tensor values = fitting.Score(full, states).unsqueeze(1);
  Distilled fitted(info, fitting.rng);
  fitted.scaler_.Standardise(observations, fitted.fine_columns_, 3);
  fitted.mean_ = values.mean();
  fitted.deviation_ = values.std(/*unbiased=*/false);
  fitting.Regress(fitted.network_, updates, fitted.Features(states),
                  (values - fitted.mean_) / fitted.deviation_.clamp_min(1e-9), kDistillingRate);

  // The mean of the errors to that power, and then its root.
  const auto error_on = [&](const at::Tensor& rows, double power) {
    if (rows.size(0) == 0) return 0.0;
    const at::Tensor tested =
        log.observations.index_select(0, TrainingLog::Draw(rows, kTestedStates, fitting.rng));
    const at::Tensor errors = (fitted.Empowerment(tested) - fitting.Score(full, tested)).abs();
    return std::pow(errors.pow(power).mean().item<double>(), 1 / power);
  };
  // Dead ends may be too rare to show among the rest. In a held-out episode `full` can be far off
  // itself, so there a few large errors count for less.
  const double error = std::max(
      {error_on(log.training_rows, 2), error_on(dead_ends, 2), error_on(log.held_rows, 1)});
  if (fitting.stop.stop_requested()) return std::nullopt;
  if (error <= MostError(fitted.deviation_.item<double>())) return fitted;
  Tell(absl::StrFormat(
      "the distilled Ê is off by %.3f nats, so queries will work it out in full, more slowly",
      error));
  return std::nullopt;
}

at::Tensor Distilled::Features(const at::Tensor& observations) const {
  return WithFourierFeatures(scaler_(observations), fine_columns_, octaves_);
}

at::Tensor Distilled::Empowerment(const at::Tensor& observations) const {
  const at::Tensor features = Features(observations);
  return at::addcmul(mean_, network_.Frozen()(features), deviation_)
      .clamp_(0, most_nats_)
      .add_(NanIfBad(features))
      .squeeze(1);
}

void Distilled::Name(NamedTensors& tensors) const {
  scaler_.Name("distilled.input", tensors);
  network_.Name("distilled", tensors);
  tensors["distilled.mean"] = mean_;
  tensors["distilled.deviation"] = deviation_;
}

}  // namespace empower
