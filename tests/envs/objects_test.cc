// Compares soccer and the cube with fixtures/objects.json, which the real OGBench produced.

#include <algorithm>
#include <cmath>

#include "lib/base/json.h"
#include "lib/collect/collect.h"
#include "lib/envs/cube/simulation.h"
#include "lib/envs/maze/simulation.h"
#include "lib/envs/soccer/tours.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

using Values = std::vector<double>;
using testing::DoubleNear;
using testing::Pointwise;

Json Recorded(const std::string& env) {
  return Must(ReadJson(fs::path(EMPOWER_FIXTURES) / "objects.json")).at(env);
}

TEST(SoccerTest, StepsAgreeWithOgbench) {
  MazeSimulation simulation(Body::kAntAndBall, Arena());
  const Json recorded = Recorded("antsoccer-arena");
  ASSERT_EQ(recorded.at("steps").size(), 4);
  for (const auto& [kind, steps] : recorded.at("steps").items()) {
    for (const Json& step : steps) {
      simulation.SetState(step.at("qpos").get<Values>(), step.at("qvel").get<Values>());
      ASSERT_TRUE(simulation.Step(step.at("action").get<Values>()));
      Values state(simulation.qpos().begin(), simulation.qpos().end());
      state.append_range(simulation.qvel());
      EXPECT_THAT(state, Pointwise(DoubleNear(1e-5), step.at("next").get<Values>())) << kind;
    }
  }
}

TEST(SoccerTest, TasksPlaceTheAntTheBallAndTheGoal) {
  const World& world = *Must(FindWorld("antsoccer-arena"));
  for (int number = 1; number <= 5; ++number) {
    const auto task = Must(world.NewTask(absl::StrCat("ogbench-", number)));
    task->Reset(number);
    const auto places =
        Recorded("antsoccer-arena").at("tasks").at(number - 1).get<std::vector<Values>>();
    EXPECT_THAT(task->observation().first(2), Pointwise(DoubleNear(1), places[0]));
    EXPECT_THAT(task->observation().subspan(15, 2), Pointwise(DoubleNear(1), places[1]));
    EXPECT_THAT(task->goal().subspan(15, 2), Pointwise(DoubleNear(1), places[2]));
  }
  const auto task = Must(world.NewTask("paper"));
  task->Reset(0);
  EXPECT_EQ(world.spec().PositionOf(task->observation()), (Point{11, 11}));
  int steps = 1;
  while (!task->Step(std::vector<float>(8)).ended()) ++steps;
  EXPECT_EQ(steps, 500);
}

TEST(SoccerTest, TheDribblerGoesRoundTheBallAndThenThroughIt) {
  const Point goal{.y = 5};
  Point ant{.x = 0.1, .y = 3};
  double nearest_in_front = 3;
  for (int step = 0; step < 2000 && Length(ant) > 0.2; ++step) {
    const Point way = DribblingWay(ant, {}, goal);
    ant = {.x = ant.x + (0.02 * way.x / Length(way)), .y = ant.y + (0.02 * way.y / Length(way))};
    if (ant.y > 0) nearest_in_front = std::min(nearest_in_front, Length(ant));
  }
  EXPECT_LT(Length(ant), 0.25);
  EXPECT_GT(nearest_in_front, 1.47) << "a leg and the ball's radius";
}

// The largest error in each recorded step of a kind, from the least.
Values CubeErrors(const std::string& kind, size_t first, size_t count) {
  CubeSimulation simulation(*Must(LoadCubeModels()));
  const Json recorded = Recorded("cube-single");
  Values errors;
  for (const Json& step : recorded.at("steps").at(kind)) {
    simulation.SetState(step.at("qpos").get<Values>(), step.at("qvel").get<Values>());
    EXPECT_TRUE(simulation.Step(step.at("action").get<std::vector<float>>()));
    const std::vector<float> observation = simulation.Observe();
    double& error = errors.emplace_back();
    for (size_t i = first; i < first + count; ++i)
      error = std::max(error, std::abs(observation.at(i) - step.at("next").at(i).get<double>()));
  }
  std::ranges::sort(errors);
  return errors;
}

TEST(CubeTest, StepsAgreeToFloatPrecisionWhileTheRobotTouchesNothing) {
  EXPECT_LT(CubeErrors("free", 0, 28).back(), 1e-6);
}

// MuJoCo has changed how boxes collide. Positions are in tenths of a metre.
TEST(CubeTest, StepsAgreeCloselyInContact) {
  EXPECT_LT(CubeErrors("cube", 0, 12).back(), 1e-3) << "the arm";
  EXPECT_LT(CubeErrors("cube", 12, 6).back(), 0.02) << "the gripper";
  EXPECT_LT(CubeErrors("cube", 18, 1).back(), 0.15) << "the force";
  EXPECT_LT(CubeErrors("cube", 19, 9).back(), 5e-3) << "the cube";
  EXPECT_LT(CubeErrors("changing", 0, 6).back(), 1e-3) << "the arm's angles";
  EXPECT_LT(CubeErrors("changing", 19, 3).back(), 0.06) << "the cube's place";
}

TEST(CubeTest, TasksPlaceTheCubeAndTheGoal) {
  const World& world = *Must(FindWorld("cube-single"));
  const auto observed = [](const Json& metres) {
    return Values{10 * (metres[0].get<double>() - 0.425), 10 * metres[1].get<double>(), 0.2};
  };
  for (int number = 1; number <= 5; ++number) {
    const auto task = Must(world.NewTask(absl::StrCat("ogbench-", number)));
    task->Reset(number);
    const Json places = Recorded("cube-single").at("tasks").at(number - 1);
    EXPECT_THAT(task->observation().subspan(19, 3),
                Pointwise(DoubleNear(0.1), observed(places[0])));
    EXPECT_THAT(task->goal().subspan(19, 3), Pointwise(DoubleNear(0.01), observed(places[1])));
  }
}

TEST(ObjectToursTest, ScriptsBringTheirObjectToItsGoals) {
  for (const auto& [env, kind, episodes, goals] : {std::tuple("cube-single", "play", 1, 9),
                                                   {"cube-single", "noisy", 1, 7},
                                                   {"antsoccer-arena", "navigate", 10, 12}}) {
    const World& world = *Must(FindWorld(env));
    const Expert expert = Must(LoadExpert(world, world.expert_weights()));
    EXPECT_GE(Must(Collect(world, expert, {.kind = kind, .episodes = episodes}, {})).goals_reached,
              goals)
        << kind;
  }
}

TEST(CubeTest, ProbesStartOverTheirCellsAtEveryStageOfAFetch) {
  const World& world = *Must(FindWorld("cube-single"));
  std::vector<double> distances;  // From gripper to cube, in tenths of a metre.
  for (int64_t cell = 0; const Area& area : world.spec().plan.cells) {
    const std::unique_ptr<Environment> probe = Must(world.NewProbe(cell++));
    probe->Reset(0);
    const std::span<const float> state = probe->observation();
    EXPECT_TRUE(area.Contains(world.spec().PositionOf(state))) << area.name;
    distances.push_back(
        std::hypot(state[12] - state[19], state[13] - state[20], state[14] - state[21]));
  }
  EXPECT_LT(std::ranges::min(distances), 0.2);
  EXPECT_GT(std::ranges::max(distances), 2);
}

}  // namespace
}  // namespace empower
