#include "lib/agents/sac.h"

#include <numbers>

#include "tests/support/tensors.h"

namespace empower {
namespace {

TEST(SquashedGaussianTest, DensityFollowsTheChangeOfVariables) {
  TensorRng rng(0);
  const at::Tensor head = (rng.Normal({20, 6}) / 2).to(at::kDouble);
  const at::Tensor noise = rng.Normal({20, 3}).to(at::kDouble);
  const auto [action, log_density] = SquashedGaussian(head).Draw(noise);
  const at::Tensor deviation = head.slice(1, 3).exp();
  const at::Tensor z = (action.atanh() - head.slice(1, 0, 3)) / deviation;
  const at::Tensor density = (-z.square() / 2).exp() /
                             (deviation * std::sqrt(2 * std::numbers::pi) * (1 - action.square()));
  EXPECT_LT(RelativeError(z, noise), 1e-9);
  EXPECT_LT(RelativeError(log_density, density.prod(1).log()), 1e-9);
}

TEST(TemperatureTest, FallsWhileEntropyIsAboveTarget) {
  const Temperature temperature(0.5, /*target_entropy=*/-1, at::kCPU);
  const at::Tensor log_density = at::full({4}, -2.0).requires_grad_();
  const at::Tensor loss = temperature.Loss(log_density);
  EXPECT_FLOAT_EQ(loss.item<float>(), 0.5 * -2);
  EXPECT_FLOAT_EQ(GradientOf(loss, temperature.parameters()).item<float>(), 0.5 * (2 + 1));
  EXPECT_FLOAT_EQ(GradientOf(loss, log_density)[0].item<float>(), 0.5 / 4);
}

TEST(SacTest, LossesMatchAPlainReference) {
  TensorRng rng(0);
  const Sac sac({.width = 16, .temperature = 0.3}, 3, 2, rng);
  const NamedTensors tensors = sac.Tensors();
  tensors.at("target_critic0.2.bias").fill_(0.1);  // So that targets and critics differ.
  const SacBatch batch{.observations = rng.Normal({9, 3}),
                       .actions = rng.Uniform({9, 2}),
                       .rewards = rng.Normal({9}),
                       .next_observations = rng.Normal({9, 3}),
                       .continues = rng.Uniform({9}).round()};
  const at::Tensor noise = rng.Normal({9, 2});
  const auto q = [&](const std::string& name, const at::Tensor& s, const at::Tensor& a) {
    return ApplyByName(tensors, name, at::cat({s, a}, 1)).squeeze(1);
  };
  const auto soft_value = [&](const std::string& critic, const at::Tensor& s) {
    const auto [a, log_density] = SquashedGaussian(ApplyByName(tensors, "actor", s)).Draw(noise);
    return at::minimum(q(critic + "0", s, a), q(critic + "1", s, a)) - (0.3 * log_density);
  };
  const at::Tensor y = batch.rewards + (0.98 * batch.continues *
                                        soft_value("target_critic", batch.next_observations));
  const at::Tensor errors = (q("critic0", batch.observations, batch.actions) - y).square() +
                            (q("critic1", batch.observations, batch.actions) - y).square();
  EXPECT_LT(RelativeError(sac.CriticLoss(batch, noise), errors.mean()), 1e-5);
  EXPECT_LT(RelativeError(sac.ActorLoss(batch.observations, noise),
                          -soft_value("critic", batch.observations).mean()),
            1e-5);
}

TEST(SacTest, LearnsToCopyItsObservation) {
  TensorRng rng(0);
  Sac sac({.width = 32, .learning_rate = 3e-3, .temperature = 0.01}, 1, 1, rng);
  TrainingThreads threads(1);
  for (int update = 0; update < 800; ++update) {
    const at::Tensor s = rng.Uniform({64, 1}) - 0.5;
    const at::Tensor a = (2 * rng.Uniform({64, 1})) - 1;
    sac.Update({.observations = s,
                .actions = a,
                .rewards = -(a - s).square().squeeze(1),
                .next_observations = s,
                .continues = at::zeros({64})},
               rng, threads);
  }
  const at::Tensor s = at::tensor({-0.4F, 0.0F, 0.4F}).unsqueeze(1);
  EXPECT_LT((SquashedGaussian(sac.actor()(s)).MeanAction() - s).abs().max().item<float>(), 0.1);
}

}  // namespace
}  // namespace empower
