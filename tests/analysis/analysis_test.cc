#include <cmath>
#include <numbers>

#include "lib/analysis/empowerment_map.h"
#include "lib/analysis/evaluation.h"
#include "lib/analysis/reach.h"
#include "lib/analysis/skill_check.h"
#include "lib/base/random.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

// The unit square whose left edge is at x.
Area Square(double x) { return {.box = {.low = {.x = x}, .high = {.x = x + 1, .y = 1}}}; }

TEST(MutualInformationTest, MatchesHandCalculations) {
  const auto of = [](std::vector<float> visits) {
    return MutualInformation({{.columns = 3, .values = std::move(visits)}});
  };
  EXPECT_NEAR(of({1, 2, 0, 1, 2, 0}), 0, 1e-12);
  EXPECT_NEAR(of({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}), std::log(3), 1e-12);
  // Only a third of the weight tells the skills apart.
  EXPECT_NEAR(of({2, 1, 0, 2, 0, 1}), std::numbers::ln2 / 3, 1e-12);
}

TEST(MutualInformationTest, RepeatsTakeLuckAway) {
  Rng rng(0);
  std::vector<Matrix> repeats(8, {.columns = 3, .values = std::vector<float>(600)});
  for (Matrix& repeat : repeats) {
    for (int64_t skill = 0; skill < repeat.rows(); ++skill)
      repeat.values[(3 * skill) + rng.Below(3)] = 1;
  }
  EXPECT_GT(MutualInformation({repeats[0]}), 1);
  EXPECT_LT(MutualInformation(repeats), 0.04);  // Pooling alone leaves 0.14.
}

TEST(SkillCheckTest, TwoSkillsThatPartWaysGiveNearlyOneBit) {
  const World& world = *Must(FindWorld("pointmaze-medium"));
  const Skills skills{
      .count = 2,
      .discount = 0.99,
      .act = [](const Matrix&) { return Matrix{.columns = 2, .values = {1, 0, 0, 1}}; },
      .empowerment = [](const Matrix& states) { return std::vector{states.values[0]}; },
      .futures = [&](const Matrix& states) { return FloorCells(world.spec(), states); }};
  const auto cells = Must(RollOutSkills(world, skills, {.steps = 200, .repeats = 2}, {}));
  ASSERT_EQ(cells.size(), 26);
  // From (1,1) both leave the cell after 10 steps; from (6,6) both are stopped by a wall.
  EXPECT_NEAR(cells.front().measured, std::pow(0.99, 10) * std::numbers::ln2, 0.01);
  EXPECT_NEAR(cells.back().measured, 0, 1e-6);
  EXPECT_EQ(cells.back().estimated, 20);
}

TEST(EmpowermentMapTest, ALandmarkAveragesTheMeansOfItsAreas) {
  const EmpowermentMap map{
      .plan = {.landmarks = {{.name = "both", .areas = {Square(0), Square(1), Square(7)}},
                             {.name = "unvisited", .areas = {Square(8)}}}},
      .positions = {{.x = 0.1}, {.x = 0.2}, {.x = 1.5}, {.x = 5}},
      .values = {1, 3, 10, 100}};
  EXPECT_THAT(map.LandmarkMeans(), ElementsAre(testing::Pair("both", 6)));
}

TEST(EvaluationTest, AStraightWalkerReachesNearGoalsButNotAll) {
  const GoalAgent straight = [](PolicyInput& input) {
    const float x = input.goals.values[0] - input.observations.values[0];
    const float y = input.goals.values[1] - input.observations.values[1];
    return Matrix{.columns = 2, .values = {x / std::hypot(x, y), y / std::hypot(x, y)}};
  };
  const Evaluation evaluation = Must(Evaluate(*Must(FindWorld("pointmaze-medium")), straight,
                                              {.task = "paper", .episodes = 30, .threads = 2}, {}));
  for (const EvaluatedEpisode& episode : evaluation.episodes) {
    EXPECT_EQ(episode.success, Length(episode.path.back() - episode.goal) <= 1);
    EXPECT_EQ(episode.success, episode.steps < 1000);
    EXPECT_TRUE(episode.success || Length(episode.goal) > 6);
  }
  EXPECT_THAT(evaluation.SuccessRate(), AllOf(testing::Gt(0), testing::Lt(1)));
}

TEST(SkillCheckTest, TheAgentsCellCountsBesideItsObjects) {
  const WorldSpec world{.position_columns = {0, 1},
                        .plan = {.cells = {Square(0), Square(1)}},
                        .handling = Handling{.agent_columns = {2, 1}}};
  const Matrix states{.columns = 3, .values = {0.5, 0, 0.5, 0.5, 0, 1.5, 1.5, 0, 0.5, 1.5, 0, 1.5}};
  EXPECT_NEAR(MutualInformation({FloorCells(world, states)}), std::log(4), 1e-12);
}

TEST(ReachTest, StatesAreBandedByTheDistanceInMetres) {
  const Handling handling{.agent_columns = {0, 1},
                          .object_columns = {2, 3},
                          .metres_per_unit = 0.1,
                          .bands = {0.2, 0.4}};
  const Matrix states{.columns = 4, .values = {1, 1, 1, 0, 7, 7, 7, 7, 4, 5, 1, 1}};
  using testing::FieldsAre;
  EXPECT_THAT(MeansByDistance(handling, states, {1, 3, 8}),
              ElementsAre(FieldsAre("0 to 0.2 m", 2, 2), FieldsAre("over 0.4 m", 1, 8)));
  EXPECT_NEAR(MapAroundObject(handling, states, {1, 3, 8}).positions[2].y, 0.4, 1e-6);
}

}  // namespace
}  // namespace empower
