#include "services/learner/methods/curiosity.h"

#include <ATen/ATen.h>

namespace empower {
namespace {

constexpr double kDiscount = 0.99;
constexpr int64_t kWholeRun = 10'000'000;

}  // namespace

Curiosity::Curiosity(const LearnerSettings& settings, const GoalNetwork& policy, TensorRng& rng)
    : settings_(settings),
      novelty_({.inputs = policy.spec.observation_size,
                .width = settings.rnd.width,
                .depth = settings.rnd.depth,
                .outputs = settings.rnd.outputs,
                .layer_norm = false},
               rng),
      critics_(Ensemble(2,
                        {.inputs = policy.state_features() + policy.spec.action_size,
                         .width = settings.rnd.width,
                         .depth = settings.depth,
                         .outputs = 1},
                        rng, 0.1)),
      targets_(Clones(critics_)),
      novelty_adam_({novelty_.trained.parameters()}),
      critic_adam_(WithParametersOf({}, {critics_})),
      observations_(policy.spec.observation_size, kWholeRun, rng.device()),
      error_sums_(at::zeros({settings.online_rows(), 1}, rng.device())),
      error_sum_moments_(1, settings.rnd.memory, rng.device()) {}

void Curiosity::Fit(const Transitions& online, Readings& readings) {
  observations_.Add(online.next_observations, online.weight);
  const at::Tensor whitened =
      (online.next_observations - observations_.mean()) / observations_.deviation();
  const at::Tensor error = online.weight * novelty_.Error(whitened.clamp(-5, 5));
  readings["novelty_loss"] = Backward(error.mean());

  error_sums_.mul_(kDiscount).add_(error.detach().unsqueeze(1));
  error_sum_moments_.Add(error_sums_, online.weight);
  const at::Tensor target = (error.detach() / error_sum_moments_.deviation().squeeze(1)) +
                            (kDiscount * LowestOutput(targets_, online.next_taken));
  const auto loss = [&](const Mlp& critic) {
    return at::mse_loss(critic(online.taken).squeeze(1), target);
  };
  readings["novelty_critic_loss"] =
      Backward(online.weight * (loss(critics_[0]) + loss(critics_[1])));
}

void Curiosity::Step() {
  novelty_adam_.Step(settings_.rnd.learning_rate);
  critic_adam_.Step(settings_.learning_rate);
  MoveEachTowards(targets_, critics_, settings_.rnd.polyak);
}

Pull Curiosity::Guide(const at::Tensor& states, const at::Tensor& actions, const at::Tensor& weight,
                      Readings& readings) const {
  const Pull plain = Pull::Of(actions, [&](const at::Tensor& free) {
    return LowestOutput(critics_, at::cat({states, free}, 1).slice(0, -settings_.online_rows()))
        .mean();
  });
  Pull pull = plain.Times(settings_.rnd.weight * weight);
  readings.insert({{"novelty_value", plain.value}, {"novelty_pull", pull.Strength()}});
  return pull;
}

void Curiosity::Name(NamedTensors& tensors) const {
  novelty_.Name(tensors);
  NameEach("novelty_critic", critics_, tensors);
  NameEach("novelty_target", targets_, tensors);
  novelty_adam_.Name("adam.novelty", tensors);
  critic_adam_.Name("adam.novelty_critic", tensors);
  observations_.Name("novelty_input", tensors);
  tensors["novelty_sums"] = error_sums_;
  error_sum_moments_.Name("novelty_sum", tensors);
}

}  // namespace empower
