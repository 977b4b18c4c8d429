#include "services/learner/agent.h"

#include "services/learner/losses.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

TEST(LearnerLossTest, ContrastiveLossesMatchLibTorchsCrossEntropies) {
  TensorRng rng(0);
  const at::Tensor logits = (3 * rng.Normal({7, 7})).requires_grad_();
  const at::Tensor binary = at::binary_cross_entropy_with_logits(logits, at::eye(7));
  const at::Tensor softmax = at::cross_entropy_loss(logits, at::arange(7)) +
                             (0.01 * logits.exp().sum(1).log().square().mean());
  for (const auto& [loss, expected] : {std::pair(BinaryContrastiveLoss(logits), binary),
                                       std::pair(SoftmaxContrastiveLoss(logits), softmax)}) {
    EXPECT_LT(RelativeError(loss, expected), 1e-5);
    EXPECT_LT(RelativeError(GradientOf(loss, logits), GradientOf(expected, logits)), 1e-5);
  }
}

TEST(LearnerLossTest, BonusLossSkipsRowsWithoutATarget) {
  const float none = std::nanf("");
  const at::Tensor prediction = at::tensor({1.0F, 5.0F, 2.0F}).requires_grad_();
  const at::Tensor loss = BonusLoss(prediction, at::tensor({0.0F, none, 5.0F}));
  EXPECT_EQ(loss.item<float>(), (1 + 9) / 2);
  EXPECT_THAT(ToVector(GradientOf(loss, prediction)), ElementsAre(1, 0, -3));
  EXPECT_EQ(BonusLoss(prediction, at::full({3}, none)).item<float>(), 0);
}

// Positions on a line, which are also the goals.
Agent LineAgent(LearnerSettings settings) {
  settings.width = settings.bonus_width = 32;
  settings.embedding_size = 16;
  const PolicySpec spec{.observation_size = 1,
                        .action_size = 1,
                        .position_columns = {0},
                        .goal_columns = {0},
                        .position_octaves = 2,
                        .width = 32,
                        .depth = 2};
  return {settings, spec, {.mean = {0.5}, .deviation = {4}}, TensorRng(0)};
}

// Random actions, after which the goal is wherever the action led.
AgentBatch LineBatch(TensorRng& rng) {
  const at::Tensor states = rng.Normal({64, 1});
  const at::Tensor actions = (2 * rng.Uniform({64, 1})) - 1;
  return {.observations = states,
          .actions = actions,
          .critic_goals = states + actions,
          .actor_goals = states + rng.Uniform({64, 1}) - 0.5,
          .bonus_targets = actions.squeeze(1)};
}

TEST(AgentTest, LossesMatchAPlainReference) {
  Agent agent = LineAgent({.position_gain = 2,
                           .critic_heads = 2,
                           .critic_loss = "binary",
                           .temperature = 0.3,
                           .anchor_weight = 0.7,
                           .bonus_weight = 10,
                           .bonus_heads = 2});
  TensorRng rng(1);
  const AgentBatch batch = LineBatch(rng);
  const at::Tensor noise = rng.Normal({64, 1});
  const auto features = [](const at::Tensor& raw) {
    const at::Tensor x = (raw - 0.5) / 4 * 2;
    return at::cat({x, x.sin(), (2 * x).sin(), x.cos(), (2 * x).cos()}, 1);
  };
  const auto apply = [&](const std::string& name, at::TensorList inputs) {
    return ApplyByName(agent.Tensors(), name, at::cat(inputs, 1));
  };
  const at::Tensor s = features(batch.observations);

  at::Tensor critic = at::zeros({});
  for (const std::string head : {"0", "1"}) {
    const at::Tensor f = apply("phi" + head, {s, batch.actions})
                             .matmul(apply("psi" + head, features(batch.critic_goals)).t());
    critic += at::binary_cross_entropy_with_logits(f / 4, at::eye(64)) +
              (apply("bonus" + head, {s, batch.actions}).squeeze(1) - batch.bonus_targets)
                  .square()
                  .mean();
  }
  const at::Tensor g = features(batch.actor_goals);
  const auto [a, log_density] = SquashedGaussian(apply("actor", {s, g})).Draw(noise);
  const at::Tensor f = (apply("phi0", {s, a}) * apply("psi0", g)).sum(1) / 4;
  const at::Tensor b = at::minimum(apply("bonus0", {s, a}), apply("bonus1", {s, a})).squeeze(1);
  const at::Tensor actor =
      ((0.3 * log_density) - f - (10 * b)).mean() + (0.7 * (a - batch.actions).square().mean());

  Agent::Readings readings;
  const at::Tensor states = agent.policy().StateFeatures(batch.observations);
  EXPECT_LT(RelativeError(agent.CriticLoss(0, batch, states) + agent.CriticLoss(1, batch, states) +
                              agent.BonusHeadLoss(0, batch, states) +
                              agent.BonusHeadLoss(1, batch, states),
                          critic),
            1e-5);
  const at::Tensor loss = agent.ActorLoss(batch, states, noise, &readings);
  EXPECT_LT(RelativeError(loss, actor), 1e-4);

  loss.backward();
  const at::Tensor free = a.detach().requires_grad_();
  const auto pull = [&](const at::Tensor& rows) {
    return GradientOf(rows.sum(), free).abs().mean();
  };
  EXPECT_LT(RelativeError(readings.at("critic_pull"),
                          pull(apply("phi0", {s, free}) * apply("psi0", g) / 4)),
            1e-4);
  EXPECT_LT(
      RelativeError(readings.at("bonus_pull"),
                    pull(10 * at::minimum(apply("bonus0", {s, free}), apply("bonus1", {s, free})))),
      1e-4);
  EXPECT_LT(RelativeError(readings.at("anchor_pull"), pull(0.7 * (free - batch.actions).square())),
            1e-4);

  TrainingThreads threads(1);
  agent.Update(batch, 0, threads);
  const std::map<std::string, double> means = agent.TakeMeans();
  EXPECT_NEAR(means.at("bonus_target_variance"), batch.bonus_targets.var(false).item<double>(),
              1e-5);
  EXPECT_NEAR(means.at("critic_loss") + means.at("bonus_loss"), critic.item<double>(), 1e-4);
}

// The mean actions at 0 for the goals −0.4 and 0.4, through a published policy.
std::vector<float> ActionsAfterTraining(double bonus_weight) {
  Agent agent =
      LineAgent({.learning_rate = 3e-3, .anchor_weight = 0, .bonus_weight = bonus_weight});
  TensorRng rng(1);
  TrainingThreads threads(1);
  for (int update = 0; update < 1200; ++update) agent.Update(LineBatch(rng), update, threads);
  const GoalPolicy policy = Must(GoalPolicy::Decode(GoalPolicy::Encode(agent.policy())));
  return policy.Act({.values = {0, 0}}, {.values = {-0.4F, 0.4F}}).values;
}

TEST(AgentTest, LearnsToMoveTowardsItsGoal) {
  EXPECT_THAT(ActionsAfterTraining(0),
              ElementsAre(testing::FloatNear(-0.4F, 0.2F), testing::FloatNear(0.4F, 0.2F)));
}

TEST(AgentTest, ALargeBonusDrawsItTowardsHighTargets) {
  EXPECT_THAT(ActionsAfterTraining(300), testing::Each(testing::Gt(0.5)));
}

TEST(AgentTest, ARestoredAgentContinuesExactly) {
  TensorRng rng(1);
  TrainingThreads threads(2);
  Agent agent = LineAgent({});
  agent.Update(LineBatch(rng), 0, threads);
  const auto save = [](const Agent& source) {
    TensorFile file;
    SaveTensors(source.Tensors(), file);
    return file;
  };
  Agent restored = LineAgent({});
  Must(RestoreTensors(save(agent), restored.Tensors()));
  const AgentBatch batch = LineBatch(rng);
  agent.Update(batch, 1, threads);
  restored.Update(batch, 1, threads);
  EXPECT_EQ(save(restored).Id(), save(agent).Id());
}

}  // namespace
}  // namespace empower
