#include "core/methods/agent.h"

#include "core/methods/bonus/bonus.h"
#include "core/methods/crl/losses.h"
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
std::unique_ptr<Agent> LineAgent(LearnerSettings settings) {
  settings.width = settings.bonus.width = settings.of<Rnd>().width = 32;
  settings.batch_size = 64;
  settings.of<Crl>().embedding_size = 16;
  const PolicySpec spec{.observation_size = 1,
                        .action_size = 1,
                        .position_columns = {0},
                        .goal_columns = {0},
                        .position_octaves = 2,
                        .width = 32,
                        .depth = 2};
  return settings.chosen().NewAgent(
      settings, {.policy = spec, .observations = {.mean = {0.5}, .deviation = {4}}}, TensorRng(0));
}

// Random actions, after which the goal is wherever the action led.
AgentBatch LineBatch(TensorRng& rng) {
  const at::Tensor states = rng.Normal({64, 1});
  const at::Tensor actions = (2 * rng.Uniform({64, 1})) - 1;
  return {.fields = {{"observations", states},
                     {"actions", actions},
                     {"goals", at::cat({states + actions, states + rng.Uniform({64, 1}) - 0.5}, 1)},
                     {"bonus_targets", actions},
                     {"span_observations", states + actions}},
          .offline_rows = 32};
}

at::Tensor LineFeatures(const at::Tensor& raw) {
  const at::Tensor x = (raw - 0.5) / 4 * 2;
  return at::cat({x, x.sin(), (2 * x).sin(), x.cos(), (2 * x).cos()}, 1);
}

TEST(AgentTest, LossesMatchAPlainReference) {
  LearnerSettings settings{.learning_rate = 0, .bonus = {.weight = 10, .heads = 2}};
  Crl& crl = settings.of<Crl>();
  crl.critic_heads = 2;
  crl.critic_loss = "binary";
  crl.temperature = 0.3;
  crl.anchor_weight = 0.7;
  const std::unique_ptr<Agent> agent = LineAgent(settings);
  TensorRng rng(1);
  const AgentBatch batch = LineBatch(rng);
  const at::Tensor noise = TensorRng(7).Normal({64, 1});
  const at::Tensor& taken = batch.fields.at("actions");
  const at::Tensor targets = batch.fields.at("bonus_targets").squeeze(1);
  const std::vector<at::Tensor> goals = batch.fields.at("goals").chunk(2, 1);
  NamedTensors tensors = agent->Tensors();
  const at::Tensor weight = tensors["actor.0.weight"] =
      tensors.at("actor.0.weight").clone().requires_grad_();
  const auto apply = [&](const std::string& name, at::TensorList inputs) {
    return ApplyByName(tensors, name, at::cat(inputs, 1));
  };
  const at::Tensor s = LineFeatures(batch.fields.at("observations"));

  at::Tensor critic = at::zeros({});
  for (const std::string head : {"0", "1"}) {
    const at::Tensor f =
        apply("phi" + head, {s, taken}).matmul(apply("psi" + head, LineFeatures(goals[0])).t());
    critic += at::binary_cross_entropy_with_logits(f / 4, at::eye(64)) +
              (apply("bonus" + head, {s, taken}).squeeze(1) - targets).square().mean();
  }
  const at::Tensor g = LineFeatures(goals[1]);
  const auto [a, log_density] = SquashedGaussian(apply("actor", {s, g})).Draw(noise);
  const at::Tensor f = (apply("phi0", {s, a}) * apply("psi0", g)).sum(1) / 4;
  const at::Tensor b = at::minimum(apply("bonus0", {s, a}), apply("bonus1", {s, a})).squeeze(1);
  const at::Tensor actor =
      ((0.3 * log_density) - f - (10 * b)).mean() + (0.7 * (a - taken).square().mean());

  TrainingThreads threads(1);
  agent->Update(batch, {.seed = 7}, threads);
  // Adam's first mean is a tenth of the gradient, and the actor's first layer comes first.
  EXPECT_LT(RelativeError(10 * tensors.at("adam.0.mean").slice(0, 0, weight.numel()),
                          GradientOf(actor, weight).flatten()),
            1e-3);

  const at::Tensor free = a.detach().requires_grad_();
  const auto pull = [&](const at::Tensor& rows) {
    return GradientOf(rows.sum(), free).abs().mean();
  };
  const std::map<std::string, double> means = agent->TakeMeans();
  EXPECT_NEAR(means.at("critic_loss") + means.at("bonus_loss"), critic.item<double>(), 1e-4);
  const NamedTensors expected = {
      {"actor_loss", actor},
      {"critic_pull", pull(apply("phi0", {s, free}) * apply("psi0", g) / 4)},
      {"bonus_pull",
       pull(10 * at::minimum(apply("bonus0", {s, free}), apply("bonus1", {s, free})))},
      {"anchor_pull", pull(0.7 * (free - taken).square())},
      {"bonus_target_variance", targets.var(false)}};
  for (const auto& [name, value] : expected)
    EXPECT_NEAR(means.at(name), value.item<double>(), 2e-4) << name;
}

TEST(AgentTest, AnAutomaticWeightGivesTheBonusItsShareAndAnneals) {
  const std::unique_ptr<Agent> agent = LineAgent({.bonus = {.pull = 0.4, .annealing = 0.5}});
  TensorRng rng(1);
  TrainingThreads threads(1);
  for (const auto& [progress, share] : {std::pair(0.0, 0.4), {0.25, 0.2}, {0.6, 0.0}}) {
    agent->Update(LineBatch(rng), {.progress = progress}, threads);
    const std::map<std::string, double> means = agent->TakeMeans();
    EXPECT_NEAR(means.at("bonus_pull") / means.at("critic_pull"), share, 1e-5);
  }
}

// The mean actions at 0 for the goals −0.4 and 0.4, through a published policy.
std::vector<float> ActionsAfterTraining(
    LearnerSettings settings, const std::function<AgentBatch(TensorRng&)>& batch = LineBatch) {
  settings.learning_rate = 3e-3;
  settings.of<Crl>().anchor_weight = 0;
  const std::unique_ptr<Agent> agent = LineAgent(settings);
  TensorRng rng(1);
  TrainingThreads threads(1);
  for (uint64_t update = 0; update < 1200; ++update)
    agent->Update(batch(rng), {.seed = update}, threads);
  PolicyInput input{.observations = {.values = {0, 0}}, .goals = {.values = {-0.4F, 0.4F}}};
  return Must(GoalPolicy::Decode(GoalPolicy::Encode(agent->policy()))).Act(input).values;
}

TEST(AgentTest, LearnsToMoveTowardsItsGoal) {
  EXPECT_THAT(ActionsAfterTraining({.bonus = {.weight = 0}}),
              ElementsAre(testing::FloatNear(-0.4F, 0.2F), testing::FloatNear(0.4F, 0.2F)));
}

TEST(AgentTest, ALargeBonusDrawsItTowardsHighTargets) {
  EXPECT_THAT(ActionsAfterTraining({.bonus = {.weight = 300}}), testing::Each(testing::Gt(0.5)));
}

TEST(AgentTest, RndDrawsItTowardsStatesThatItCannotPredict) {
  // The higher the action, the further out the next state, where the untrained error is larger.
  const auto batch = [](TensorRng& rng) {
    AgentBatch made = LineBatch(rng);
    made.fields["span_observations"] = (made.fields.at("actions") + 1) * rng.Normal({64, 1}).sign();
    return made;
  };
  LearnerSettings settings{.method = "rnd", .bonus = {.weight = 0}};
  Rnd& rnd = settings.of<Rnd>();
  rnd.weight = 5000;
  rnd.learning_rate = 0;
  rnd.polyak = 1e-3;
  EXPECT_THAT(ActionsAfterTraining(settings, batch), testing::Each(testing::Gt(0.5)));
}

// Over two updates, so that the discounted sums and the running moments count.
TEST(AgentTest, RndsTargetsMatchAPlainReference) {
  LearnerSettings settings{.method = "rnd", .learning_rate = 0};
  settings.of<Rnd>().learning_rate = 0;
  const std::unique_ptr<Agent> agent = LineAgent(settings);
  const NamedTensors tensors = agent->Tensors();
  const auto apply = [&](const std::string& name, at::TensorList inputs) {
    return ApplyByName(tensors, name, at::cat(inputs, 1));
  };
  TensorRng rng(1);
  TrainingThreads threads(1);
  std::vector<at::Tensor> seen;
  std::vector<at::Tensor> sums;
  for (uint64_t update = 0; update < 2; ++update) {
    tensors.at("novelty_target0.2.bias").fill_(0.3);  // So that targets and critics differ.
    const AgentBatch batch = LineBatch(rng);
    const auto online = [&](const std::string& name) { return batch.fields.at(name).slice(0, 32); };
    const at::Tensor next = seen.emplace_back(online("span_observations"));
    const at::Tensor whitened = (next - at::cat(seen).mean()) / at::cat(seen).std(false);
    const at::Tensor error = (apply("novelty_trained", whitened) - apply("novelty_fixed", whitened))
                                 .square()
                                 .mean(1, true);
    sums.push_back(sums.empty() ? error : (0.99 * sums.back()) + error);

    TensorRng noise(update);
    noise.Normal({64, 1});  // The actor's own draw.
    const at::Tensor s = LineFeatures(next);
    const at::Tensor g = LineFeatures(online("goals").slice(1, 1));
    const at::Tensor a =
        SquashedGaussian(apply("actor", {s, g})).Draw(noise.Normal({32, 1})).action;
    const at::Tensor target =
        (error / at::cat(sums).std(false)) +
        (0.99 * at::minimum(apply("novelty_target0", {s, a}), apply("novelty_target1", {s, a})));
    double expected = 0;
    for (const char* critic : {"novelty_critic0", "novelty_critic1"})
      expected +=
          (apply(critic, {LineFeatures(online("observations")), online("actions")}) - target)
              .square()
              .mean()
              .item<double>();

    agent->Update(batch, {.seed = update}, threads);
    const std::map<std::string, double> means = agent->TakeMeans();
    EXPECT_NEAR(means.at("novelty_loss") / error.mean().item<double>(), 1, 1e-4);
    EXPECT_NEAR(means.at("novelty_critic_loss") / expected, 1, 1e-4);
  }
}

TEST(AgentTest, RndLearnsNothingFromOfflineRows) {
  const std::unique_ptr<Agent> agent = LineAgent({.method = "rnd"});
  const at::Tensor before = agent->Tensors().at("novelty_trained.0.weight").clone();
  TensorRng rng(1);
  TrainingThreads threads(1);
  AgentBatch batch = LineBatch(rng);
  for (const int64_t offline_rows : {64, 32}) {
    batch.offline_rows = offline_rows;
    agent->Update(batch, {}, threads);
    EXPECT_EQ(agent->Tensors().at("novelty_trained.0.weight").equal(before), offline_rows == 64);
    EXPECT_EQ(agent->TakeMeans().at("novelty_pull") == 0, offline_rows == 64);
  }
}

TEST(AgentTest, ARestoredAgentContinuesExactly) {
  for (const char* method : {"crl", "rnd"}) {
    TensorRng rng(1);
    TrainingThreads threads(2);
    const std::unique_ptr<Agent> agent = LineAgent({.method = method});
    agent->Update(LineBatch(rng), {}, threads);
    const std::unique_ptr<Agent> restored = LineAgent({.method = method});
    Must(RestoreTensors(Saved(agent->Tensors()), restored->Tensors()));
    const AgentBatch batch = LineBatch(rng);
    agent->Update(batch, {.seed = 1}, threads);
    restored->Update(batch, {.seed = 1}, threads);
    EXPECT_EQ(Saved(restored->Tensors()).Id(), Saved(agent->Tensors()).Id()) << method;
  }
}

}  // namespace
}  // namespace empower
