#include <c10/core/GradMode.h>

#include "services/learner/methods/agent.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

constexpr int64_t kRows = 64;

// A point on a line that moves by a quarter of its action, with skills of two steps.
class SupeTest : public testing::Test {
 protected:
  static std::unique_ptr<Agent> NewSupe(std::optional<double> bonus_weight = 0) {
    const LearnerSettings settings{.method = "supe",
                                   .batch_size = kRows,
                                   .learning_rate = 3e-3,
                                   .bonus_weight = bonus_weight,
                                   .bonus_pull = 5,
                                   .bonus_width = 16,
                                   .supe = {.skill_size = 1,
                                            .skill_steps = 2,
                                            .encoder_width = 16,
                                            .discount = 0.8,
                                            .novelty_weight = 0,
                                            .novelty_width = 8}};
    const PolicySpec spec{.observation_size = 1,
                          .action_size = 1,
                          .position_columns = {0},
                          .goal_columns = {0},
                          .width = 32,
                          .depth = 2,
                          .skill_size = 1,
                          .skill_steps = 2};
    return NewAgent(settings, spec, {.mean = {0}, .deviation = {1}}, TensorRng(0));
  }

  static GoalPolicy PolicyOf(const Agent& agent) {
    return Must(GoalPolicy::Decode(GoalPolicy::Encode(agent.policy())));
  }

  // Each row holds one action. An online row ends its episode if it gets within 0.3 of ±0.5, its
  // goal.
  AgentBatch Batch(const Agent& agent, bool online) {
    const c10::NoGradGuard no_grad;
    const at::Tensor states = (2 * rng_.Uniform({kRows, 1})) - 1;
    const at::Tensor skills = (2 * rng_.Uniform({kRows, 1})) - 1;
    const at::Tensor goals = rng_.Normal({kRows, 1}).sign() / 2;
    const GoalNetwork& policy = agent.policy();
    const at::Tensor actions = online && policy.skills.has_value()
                                   ? policy.skills->Actions(policy.StateFeatures(states), skills)
                                   : skills;
    const at::Tensor ends = states + (actions / 2);
    return {
        .observations = states,
        .actions = actions,
        .bonus_targets = actions.squeeze(1),
        .offline_rows = kRows / 2,
        .span_actions = at::cat({actions, actions}, 1),
        .span_observations = at::cat({states + (actions / 4), ends}, 1),
        .span_steps = at::full({kRows, 1}, 2.0),
        .terminated = (((ends - goals).abs() < 0.3) & (at::arange(kRows).unsqueeze(1) >= kRows / 2))
                          .to(at::kFloat),
        .intents = at::cat({goals, skills}, 1)};
  }

  void Train(Agent& agent, uint64_t updates, double progress) {
    for (uint64_t update = 0; update < updates; ++update)
      agent.Update(Batch(agent, progress > 0), {.seed = update, .progress = progress}, threads_);
  }

  std::vector<float> ActionsAfterTraining(std::optional<double> bonus_weight) {
    const std::unique_ptr<Agent> agent = NewSupe(bonus_weight);
    Train(*agent, 400, 0);
    const at::Tensor decoder = agent->Tensors().at("decoder.0.weight").clone();
    Train(*agent, 800, 0.5);
    EXPECT_TRUE(decoder.equal(agent->Tensors().at("decoder.0.weight")));
    Situation situation{
        .observations = {.values = {0, 0}}, .goals = {.values = {-0.5F, 0.5F}}, .steps = {0, 0}};
    return PolicyOf(*agent).Act(situation).values;
  }

  TensorRng rng_{1};
  TrainingThreads threads_{1};
};

TEST_F(SupeTest, LearnsSkillsAndThenWhichLeadsToTheGoal) {
  EXPECT_THAT(ActionsAfterTraining(0), ElementsAre(testing::Lt(-0.15), testing::Gt(0.15)));
}

TEST_F(SupeTest, AStrongBonusDrawsItTowardsHighTargets) {
  EXPECT_THAT(ActionsAfterTraining(std::nullopt), testing::Each(testing::Gt(0.2)));
}

TEST_F(SupeTest, OfflineRowsAloneAreNotTakenForOnlineOnes) {
  const std::unique_ptr<Agent> agent = NewSupe(1);
  const std::string before = Saved(agent->Tensors()).Id();
  AgentBatch batch = Batch(*agent, false);
  batch.offline_rows = kRows;
  agent->Update(batch, {.progress = 0.5}, threads_);
  EXPECT_EQ(Saved(agent->Tensors()).Id(), before);
  EXPECT_THAT(agent->TakeMeans(), testing::IsEmpty());
}

TEST_F(SupeTest, APolicyHoldsEachSkillForItsSteps) {
  const GoalPolicy policy = PolicyOf(*NewSupe());
  Situation situation{.observations = {.values = {0}}, .goals = {.values = {0.5F}}};
  std::vector<float> skills;
  for (int64_t step = 0; step < 4; ++step) {
    situation.steps = {step};
    policy.Act(situation, step);
    EXPECT_EQ(situation.intents.values.at(0), 0.5F);
    skills.push_back(situation.intents.values.at(1));
  }
  EXPECT_THAT(skills, ElementsAre(skills[1], Not(skills[2]), skills[3], testing::_));
}

TEST_F(SupeTest, ARestoredAgentContinuesExactly) {
  const std::unique_ptr<Agent> agent = NewSupe(1);
  for (const double progress : {0.0, 0.5}) {
    Train(*agent, 2, progress);
    const std::unique_ptr<Agent> restored = NewSupe(1);
    Must(RestoreTensors(Saved(agent->Tensors()), restored->Tensors()));
    const AgentBatch batch = Batch(*agent, true);
    for (Agent* one : {agent.get(), restored.get()})
      one->Update(batch, {.progress = progress}, threads_);
    EXPECT_EQ(Saved(restored->Tensors()).Id(), Saved(agent->Tensors()).Id());
  }
}

}  // namespace
}  // namespace empower
