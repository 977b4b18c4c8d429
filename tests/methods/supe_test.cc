#include <c10/core/GradMode.h>

#include "core/methods/agent.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

constexpr int64_t kRows = 64;

// A point on a line that moves by a quarter of its action, with skills of two steps.
class SupeTest : public testing::Test {
 protected:
  static std::unique_ptr<Agent> NewSupe(std::optional<double> bonus_weight = 0,
                                        double novelty_weight = 0) {
    LearnerSettings settings{.method = "supe",
                             .batch_size = kRows,
                             .learning_rate = 3e-3,
                             .bonus = {.weight = bonus_weight, .pull = 20, .width = 16}};
    Supe& supe = settings.of<Supe>();
    supe.skill_size = 1;
    supe.skill_steps = 2;
    supe.encoder_width = 16;
    supe.discount = 0.8;
    supe.novelty_weight = novelty_weight;
    supe.novelty_width = 8;
    const PolicySpec spec{.observation_size = 1,
                          .action_size = 1,
                          .position_columns = {0},
                          .goal_columns = {0},
                          .width = 32,
                          .depth = 2,
                          .skill_size = 1,
                          .skill_steps = 2};
    return supe.NewAgent(
        settings, {.policy = spec, .observations = {.mean = {0}, .deviation = {1}}}, TensorRng(0));
  }

  static GoalPolicy PolicyOf(const Agent& agent) {
    return Must(GoalPolicy::Decode(GoalPolicy::Encode(agent.policy())));
  }

  // Each row holds one action. An online row ends its episode if it gets within 0.3 of ±0.5, its
  // goal.
  AgentBatch BatchFor(const Agent& agent, bool online) {
    const c10::NoGradGuard no_grad;
    const at::Tensor states = (2 * rng_.Uniform({kRows, 1})) - 1;
    const at::Tensor skills = (2 * rng_.Uniform({kRows, 1})) - 1;
    const at::Tensor goals = rng_.Normal({kRows, 1}).sign() / 2;
    const GoalNetwork& policy = agent.policy();
    const at::Tensor actions = online && policy.skills.has_value()
                                   ? policy.skills->Actions(policy.StateFeatures(states), skills)
                                   : skills;
    const at::Tensor ends = states + (actions / 2);
    const at::Tensor is_online = at::arange(kRows).unsqueeze(1) >= kRows / 2;
    return {.fields = {{"observations", states},
                       {"actions", actions},
                       {"bonus_targets", actions},
                       {"span_actions", at::cat({actions, actions}, 1)},
                       {"span_observations", at::cat({states + (actions / 4), ends}, 1)},
                       {"span_steps", at::full({kRows, 1}, 2.0)},
                       {"terminated", (((ends - goals).abs() < 0.3) & is_online).to(at::kFloat)},
                       {"intents", at::cat({goals, skills}, 1)}},
            .offline_rows = kRows / 2};
  }

  void Train(Agent& agent, uint64_t updates, double progress) {
    for (uint64_t update = 0; update < updates; ++update)
      agent.Update(BatchFor(agent, progress > 0), {.seed = update, .progress = progress}, threads_);
  }

  std::vector<float> ActionsAfterTraining(std::optional<double> bonus_weight) {
    const std::unique_ptr<Agent> agent = NewSupe(bonus_weight);
    Train(*agent, 400, 0);
    const at::Tensor decoder = agent->Tensors().at("decoder.0.weight").clone();
    Train(*agent, 800, 0.5);
    EXPECT_TRUE(decoder.equal(agent->Tensors().at("decoder.0.weight")));
    PolicyInput input{
        .observations = {.values = {0, 0}}, .goals = {.values = {-0.5F, 0.5F}}, .steps = {0, 0}};
    return PolicyOf(*agent).Act(input).values;
  }

  TensorRng rng_{1};
  TrainingThreads threads_{1};
};

TEST_F(SupeTest, LearnsSkillsAndThenWhichLeadsToTheGoal) {
  EXPECT_THAT(ActionsAfterTraining(0), ElementsAre(testing::Lt(-0.15), testing::Gt(0.15)));
}

TEST_F(SupeTest, CriticTargetsMatchAPlainReference) {
  const std::unique_ptr<Agent> agent = NewSupe(0, /*novelty_weight=*/3);
  const NamedTensors tensors = agent->Tensors();
  const auto apply = [&](const std::string& name, at::TensorList inputs) {
    return ApplyByName(tensors, name, at::cat(inputs, 1));
  };
  // An encoder that gives z = 0.4 with a deviation of 1, whatever the window.
  tensors.at("encoder_head.1.weight").zero_();
  tensors.at("encoder_head.1.bias").copy_(at::tensor({0.4F, 0.0F}));
  for (const int critic : {0, 1})
    tensors.at(absl::StrCat("target", critic, ".2.bias")).fill_(critic + 1);
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const AgentBatch batch = BatchFor(*agent, true);
    const at::Tensor& terminated = batch.fields.at("terminated");
    const at::Tensor& steps = batch.fields.at("span_steps");
    steps.sub_(terminated * (at::arange(kRows).unsqueeze(1) % 2));  // Some succeed at once.
    TensorRng rng(seed);
    const at::Tensor noise = rng.Normal({3, kRows, 1});
    const std::string chosen = absl::StrCat("target", rng.Below(2, {1}).item<int64_t>());

    const at::Tensor is_online = at::arange(kRows).unsqueeze(1) >= kRows / 2;
    const at::Tensor& intents = batch.fields.at("intents");
    const at::Tensor s = 2 * batch.fields.at("observations");
    const at::Tensor next = 2 * batch.fields.at("span_observations").slice(1, 1);
    const at::Tensor g = 2 * intents.slice(0, kRows / 2).slice(1, 0, 1).repeat({2, 1});
    const at::Tensor u = at::where(is_online, intents.slice(1, 1), (0.4 + noise[0]).tanh());
    const at::Tensor next_u = SquashedGaussian(apply("actor", {next, g})).Draw(noise[1]).action;
    const at::Tensor novelty =
        (apply("novelty_trained", {s, u}) - apply("novelty_fixed", {s, u})).square().mean(1, true);
    const at::Tensor reward = at::where(terminated > 0, 1 - steps, -1 - 0.99);
    const at::Tensor continues =
        at::where(is_online, 1 - terminated, apply("continuation", {s, g, u}).sigmoid());
    const at::Tensor target =
        reward + (3 * novelty) + (0.8 * continues * apply(chosen, {next, g, next_u}));
    const at::Tensor errors = (apply("critic0", {s, g, u}) - target).square() +
                              (apply("critic1", {s, g, u}) - target).square();

    agent->Update(batch, {.seed = seed, .progress = 0.5}, threads_);
    EXPECT_NEAR(agent->TakeMeans().at("critic_loss") / errors.mean().item<double>(), 1, 1e-4);
  }
}

TEST_F(SupeTest, AStrongBonusDrawsItTowardsHighTargets) {
  EXPECT_THAT(ActionsAfterTraining(std::nullopt), testing::Each(testing::Gt(0.2)));
}

TEST_F(SupeTest, OfflineRowsAloneAreNotTakenForOnlineOnes) {
  const std::unique_ptr<Agent> agent = NewSupe(1);
  const std::string before = Saved(agent->Tensors()).Id();
  AgentBatch batch = BatchFor(*agent, false);
  batch.offline_rows = kRows;
  agent->Update(batch, {.progress = 0.5}, threads_);
  EXPECT_EQ(Saved(agent->Tensors()).Id(), before);
  EXPECT_THAT(agent->TakeMeans(), testing::IsEmpty());
}

TEST_F(SupeTest, APolicyHoldsEachSkillForItsSteps) {
  const GoalPolicy policy = PolicyOf(*NewSupe());
  PolicyInput input{.observations = {.values = {0}}, .goals = {.values = {0.5F}}};
  std::vector<float> skills;
  for (int64_t step = 0; step < 4; ++step) {
    input.steps = {step};
    policy.Act(input, step);
    EXPECT_EQ(input.intents.values.at(0), 0.5F);
    skills.push_back(input.intents.values.at(1));
  }
  EXPECT_THAT(skills, ElementsAre(skills[1], Not(skills[2]), skills[3], testing::_));
}

TEST_F(SupeTest, ARestoredAgentContinuesExactly) {
  const std::unique_ptr<Agent> agent = NewSupe(1);
  for (const double progress : {0.0, 0.5}) {
    Train(*agent, 2, progress);
    const std::unique_ptr<Agent> restored = NewSupe(1);
    Must(RestoreTensors(Saved(agent->Tensors()), restored->Tensors()));
    const AgentBatch batch = BatchFor(*agent, true);
    for (Agent* one : {agent.get(), restored.get()})
      one->Update(batch, {.progress = progress}, threads_);
    EXPECT_EQ(Saved(restored->Tensors()).Id(), Saved(agent->Tensors()).Id());
  }
}

}  // namespace
}  // namespace empower
