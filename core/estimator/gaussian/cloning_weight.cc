#include "core/estimator/gaussian/cloning_weight.h"

#include <ATen/ATen.h>

#include <cmath>
#include <utility>

namespace empower {
namespace {

constexpr double kRate = 0.01;  // The most that ln α moves in an update.
constexpr double kLeast = 1e-6;
constexpr double kLeastPerNat = 1e-4;
constexpr double kMost = 1;

}  // namespace

CloningWeight::CloningWeight(const EstimatorSettings& settings, std::optional<Behaviour> behaviour,
                             at::Device device)
    : spread_(settings.skill_spread),
      behaviour_(std::move(behaviour)),
      log_value_(
          at::full({}, std::log(settings.cloning_weight), at::dtype(at::kFloat).device(device))) {}

void CloningWeight::Adapt(const at::Tensor& states, const at::Tensor& skill_actions,
                          const at::Tensor& empowerment) {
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
