#include "core/estimator/gaussian/cloning_weight.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/nn/adam.h"

namespace empower {
namespace {

constexpr int64_t kBatchRows = 128;
constexpr double kLearningRate = 3e-3;
constexpr double kLeastShare = 0.02;  // Of the variance; a smaller gain may be a better fit of b.

// Regresses `targets` on `inputs`, with a step size that falls to 0.
Mlp Regress(const at::Tensor& inputs, const at::Tensor& targets, const EstimatorSettings& settings,
            TensorRng& rng) {
  const Mlp network(settings.Shape(inputs.size(1), targets.size(1), false), rng, 0.1);
  Adam adam({network.parameters()});
  const auto updates = static_cast<double>(settings.behaviour_updates);
  for (int64_t update = 0; update < settings.behaviour_updates; ++update) {
    const at::Tensor rows = rng.Below(inputs.size(0), {kBatchRows});
    at::mse_loss(network(inputs.index_select(0, rows)), targets.index_select(0, rows)).backward();
    adam.Step(kLearningRate * (1 - (static_cast<double>(update) / updates)));
  }
  return network.Frozen();
}

}  // namespace

Behaviour Behaviour::Fit(const Transitions& data, const EstimatorSettings& settings,
                         TensorRng& rng) {
  const at::Tensor change = data.next_states - data.states;
  const at::Tensor scale = change.square().mean(0).sqrt().clamp_min(1e-12);
  const at::Tensor steps = at::cat({data.states, (change / scale).clamp(-5, 5)}, 1);

  const int64_t held_out = data.states.size(0) / 10;
  const at::Tensor actions = data.actions.slice(0, held_out);
  Behaviour behaviour{.usual_action =
                          Regress(data.states.slice(0, held_out), actions, settings, rng)};
  const Mlp inverse = Regress(steps.slice(0, held_out), actions, settings, rng);
  if (held_out < 2) return behaviour;

  const auto errors = [&](const at::Tensor& predicted) {
    return (predicted - data.actions.slice(0, 0, held_out)).square().mean(1);
  };
  const auto mean = [](const at::Tensor& values) { return values.mean().item<double>(); };
  // On little data b overfits, and the plain mean is the fairer baseline.
  const at::Tensor blind = std::min(
      errors(behaviour.usual_action(data.states.slice(0, 0, held_out))), errors(actions.mean(0)),
      [&](const auto& a, const auto& b) { return mean(a) < mean(b); });
  const at::Tensor gain = blind - errors(inverse(steps.slice(0, 0, held_out)));
  const double standard_error =
      gain.std().item<double>() / std::sqrt(static_cast<double>(held_out));
  if (mean(gain) > std::max(3 * standard_error, kLeastShare * mean(blind))) {
    behaviour.effective_variance = mean(gain);
  }
  return behaviour;
}

CloningWeight::CloningWeight(const EstimatorSettings& settings, std::optional<Behaviour> behaviour,
                             at::Device device)
    : spread_(settings.skill_spread),
      behaviour_(std::move(behaviour)),
      log_value_(
          at::full({}, std::log(settings.cloning_weight), at::dtype(at::kFloat).device(device))) {}

void CloningWeight::Adapt(const at::Tensor& states, const at::Tensor& skill_actions,
                          const at::Tensor& empowerment) {
  constexpr double kRate = 0.01;  // The most that ln α moves in an update.
  constexpr double kLeast = 1e-6;
  constexpr double kLeastPerNat = 1e-4;
  constexpr double kMost = 1;
  if (!behaviour_.has_value()) return;
  const double allowed = spread_ * behaviour_->effective_variance;
  const at::Tensor taken =
      (skill_actions - behaviour_->usual_action(states).unsqueeze(1)).square().mean() + 1e-12;
  const at::Tensor floor = ((kLeastPerNat * empowerment) + kLeast).log();
  log_value_.add_((taken - allowed) / (taken + allowed), kRate)
      .clamp_min_(floor)
      .clamp_max_(std::log(kMost));
}

}  // namespace empower
