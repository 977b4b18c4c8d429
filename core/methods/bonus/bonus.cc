#include "core/methods/bonus/bonus.h"

#include <ATen/ATen.h>

#include <algorithm>

namespace empower {

at::Tensor BonusLoss(const at::Tensor& prediction, const at::Tensor& targets) {
  const at::Tensor known = targets.isnan().logical_not_().to(at::kFloat);
  const at::Tensor error = (prediction - targets.nan_to_num()) * known;
  return at::dot(error, error) / known.sum().clamp_min(1);
}

Bonus::Bonus(const BonusSettings& settings, int64_t inputs, TensorRng& rng)
    : settings_(settings),
      heads_(Ensemble(
          settings.is_on() ? settings.heads : 0,
          {.inputs = inputs, .width = settings.width, .depth = settings.depth, .outputs = 1}, rng,
          0.1)) {}

at::Tensor Bonus::Annealing(double progress) const {
  const double factor =
      settings_.annealing > 0 ? std::max(1 - (progress / settings_.annealing), 0.0) : 1;
  return at::tensor(static_cast<float>(factor)).squeeze();
}

void Bonus::AddFitting(const at::Tensor& inputs, const at::Tensor& targets,
                       std::vector<UpdateTask>& tasks) const {
  const at::Tensor wanted = targets.squeeze(1);
  for (const Mlp& head : heads_) {
    tasks.emplace_back([=](Diagnostics& own) {
      own["bonus_loss"] = Backward(BonusLoss(head(inputs).squeeze(1), wanted));
    });
  }
  tasks.emplace_back([=](Diagnostics& own) {
    own["bonus_loss"] = at::zeros({}, wanted.options());  // In case there are no heads.
    own["bonus_target_variance"] = BonusLoss(wanted.nanmean().nan_to_num(), wanted);
  });
}

ObjectiveTerm Bonus::Guide(const at::Tensor& states, const at::Tensor& actions,
                           const ObjectiveTerm& critic, const at::Tensor& annealing,
                           Diagnostics& diagnostics) const {
  const ObjectiveTerm plain =
      heads_.empty() ? ObjectiveTerm{.value = at::zeros_like(critic.value),
                                     .gradient = at::zeros_like(critic.gradient)}
                     : ObjectiveTerm::Of(actions, [&](const at::Tensor& free) {
                         return LowestOutput(heads_, at::cat({states, free}, 1)).mean();
                       });
  const at::Tensor norm = plain.GradientNorm();
  // Without a limit, a flat B's rounding errors would get the full share.
  constexpr double kMaxAutomaticWeight = 1000;
  const at::Tensor weight = settings_.weight.has_value()
                                ? *settings_.weight * annealing
                                : (settings_.pull * critic.GradientNorm() / (norm + 1e-20))
                                          .clamp_max(kMaxAutomaticWeight) *
                                      annealing;
  diagnostics.insert(
      {{"actor_bonus", plain.value}, {"bonus_weight", weight}, {"bonus_pull", weight * norm}});
  return plain.Times(weight);
}

}  // namespace empower
