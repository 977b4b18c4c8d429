#include "lib/agents/sac.h"

#include <ATen/ATen.h>

namespace empower {

Sac::Sac(const SacSettings& settings, int64_t observation_size, int64_t action_size, TensorRng& rng)
    : settings_(settings),
      actor_(settings.Shape(observation_size, 2 * action_size), rng, 0.1),
      critics_(Ensemble(2, settings.Shape(observation_size + action_size, 1), rng)),
      target_critics_(Clones(critics_)),
      temperature_(settings.temperature, -0.5 * static_cast<double>(action_size),
                   actor_.parameters().device()),
      adam_({actor_.parameters(), critics_[0].parameters(), critics_[1].parameters(),
             temperature_.parameters()}) {}

at::Tensor Sac::CriticLoss(const SacBatch& batch, const at::Tensor& noise) const {
  const auto next = SquashedGaussian(actor_.Frozen()(batch.next_observations)).Draw(noise);
  const at::Tensor next_value =
      LowestOutput(target_critics_, at::cat({batch.next_observations, next.action}, 1)) -
      (temperature_.value() * next.log_density);
  const at::Tensor target = batch.rewards + (settings_.discount * batch.continues * next_value);
  const at::Tensor input = at::cat({batch.observations, batch.actions}, 1);
  return at::mse_loss(critics_[0](input).squeeze(1), target) +
         at::mse_loss(critics_[1](input).squeeze(1), target);
}

at::Tensor Sac::ActorLoss(const at::Tensor& observations, const at::Tensor& noise) const {
  const auto sample = SquashedGaussian(actor_(observations)).Draw(noise);
  return temperature_.Loss(sample.log_density) -
         LowestOutput(critics_, at::cat({observations, sample.action}, 1)).mean();
}

void Sac::Update(const SacBatch& batch, TensorRng& rng, TrainingThreads& threads) {
  const at::Tensor noise = rng.Normal({2, batch.actions.size(0), batch.actions.size(1)});
  threads.Run([&] {
    SideBySide({[&] { CriticLoss(batch, noise[0]).backward(); },
                [&] { ActorLoss(batch.observations, noise[1]).backward(); }});
    adam_.Step(settings_.learning_rate);
  });
  MoveEachTowards(target_critics_, critics_, settings_.polyak);
}

NamedTensors Sac::Tensors() const {
  NamedTensors tensors = {{"log_temperature", temperature_.parameters()}};
  actor_.Name("actor", tensors);
  NameEach("critic", critics_, tensors);
  NameEach("target_critic", target_critics_, tensors);
  adam_.Name("adam", tensors);
  return tensors;
}

}  // namespace empower
