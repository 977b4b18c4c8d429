#include "services/learner/methods/bonus.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "services/learner/methods/losses.h"

namespace empower {
namespace {

// Without a limit, a flat B's rounding errors would get the full share.
constexpr double kMaxAutomaticWeight = 1000;

}  // namespace

Bonus::Bonus(const LearnerSettings& settings, int64_t inputs, TensorRng& rng)
    : weight_(settings.bonus_weight),
      share_(settings.bonus_pull),
      annealing_(settings.bonus_annealing),
      heads_(Ensemble(weight_ == 0 ? 0 : settings.bonus_heads,
                      {.inputs = inputs,
                       .width = settings.bonus_width,
                       .depth = settings.bonus_depth,
                       .outputs = 1},
                      rng, 0.1)) {}

at::Tensor Bonus::Annealing(double progress) const {
  const double factor = annealing_ > 0 ? std::max(1 - (progress / annealing_), 0.0) : 1;
  return at::tensor(static_cast<float>(factor)).squeeze();
}

void Bonus::AddFitting(const at::Tensor& inputs, const at::Tensor& targets,
                       std::vector<UpdateTask>& tasks) const {
  for (const Mlp& head : heads_) {
    tasks.emplace_back([=](Readings& own) {
      own["bonus_loss"] = Backward(BonusLoss(head(inputs).squeeze(1), targets));
    });
  }
  tasks.emplace_back([=](Readings& own) {
    own["bonus_loss"] = at::zeros({}, targets.options());  // In case there are no heads.
    own["bonus_target_variance"] = BonusLoss(targets.nanmean().nan_to_num(), targets);
  });
}

Pull Bonus::Guide(const at::Tensor& states, const at::Tensor& actions, const Pull& critic,
                  const at::Tensor& annealing, Readings& readings) const {
  const Pull plain =
      heads_.empty()
          ? Pull{.value = at::zeros_like(critic.value), .gradient = at::zeros_like(critic.gradient)}
          : Pull::Of(actions, [&](const at::Tensor& free) {
              return LowestOutput(heads_, at::cat({states, free}, 1)).mean();
            });
  const at::Tensor strength = plain.Strength();
  const at::Tensor weight =
      weight_.has_value()
          ? *weight_ * annealing
          : (share_ * critic.Strength() / (strength + 1e-20)).clamp_max(kMaxAutomaticWeight) *
                annealing;
  readings.insert(
      {{"actor_bonus", plain.value}, {"bonus_weight", weight}, {"bonus_pull", weight * strength}});
  return plain.Times(weight);
}

}  // namespace empower
