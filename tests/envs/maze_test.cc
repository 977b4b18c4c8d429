#include <cmath>
#include <set>

#include "lib/envs/maze/episode.h"
#include "lib/envs/world.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

using Floats = std::vector<float>;

Cell CellOf(std::span<const float> observation) {
  return Cell::At({.x = observation[0], .y = observation[1]});
}

std::set<Cell> PaperGoals(const std::string& env) {
  const auto task = Must(Must(FindWorld(env))->NewTask("paper"));
  std::set<Cell> goals;
  for (int seed = 0; seed < 400; ++seed) {
    task->Reset(seed);
    EXPECT_THAT(task->observation().first(2), ElementsAre(0, 0));
    const Cell goal = CellOf(task->goal());
    EXPECT_THAT(task->goal().first(2), ElementsAre(goal.centre().x, goal.centre().y));
    goals.insert(goal);
  }
  return goals;
}

TEST(MazeTest, PaperTaskHasThePapersGoals) {
  EXPECT_EQ(PaperGoals("antmaze-medium").size(), 25);
  const std::set<Cell> teleport = PaperGoals("pointmaze-teleport");
  EXPECT_EQ(teleport.size(), 41);
  for (const Cell cell : std::vector<Cell>{{1, 1}, {1, 7}, {4, 6}, {5, 1}}) {
    EXPECT_FALSE(teleport.contains(cell));
  }
}

TEST(MazeTest, SuccessTerminatesAndTheStepLimitTruncates) {
  const auto task = Must(Must(FindWorld("pointmaze-medium"))->NewTask("paper"));
  uint64_t seed = 0;
  for (task->Reset(seed); CellOf(task->goal()) != Cell{.row = 1, .column = 2};) task->Reset(++seed);
  for (int step = 1; step < 16; ++step) ASSERT_FALSE(task->Step(Floats{0.95F, 0}).ended());
  const StepResult reached = task->Step(Floats{0.95F, 0});  // x = 3.04, within 1 of x = 4.
  EXPECT_TRUE(reached.success && reached.terminated && !reached.truncated);
  EXPECT_EQ(reached.reward, 1);

  task->Reset(seed);
  for (int step = 1; step < 1000; ++step) ASSERT_FALSE(task->Step(Floats{0, 0}).ended());
  const StepResult last = task->Step(Floats{0, 0});
  EXPECT_TRUE(last.truncated && !last.terminated && !last.success);
}

TEST(MazeTest, ATeleportShowsOneObservationLate) {
  std::set<Cell> exits;
  MazeEpisode episode(Body::kPoint, Layouts().back(), 1000);
  const Cell entrance{.row = 4, .column = 6};
  for (int trial = 0; trial < 30; ++trial) {
    episode.Start(entrance.centre() - Point{.y = 1.8});
    episode.Step(Floats{0, 1});
    EXPECT_EQ(Cell::At(episode.simulation.position()), entrance);
    episode.Step(Floats{0, 1});
    EXPECT_EQ(CellOf(episode.observation), entrance);
    episode.Step(Floats{0, 0});
    exits.insert(CellOf(episode.observation));
  }
  EXPECT_EQ(exits, (std::set<Cell>{{1, 7}, {6, 1}, {6, 10}}));
}

TEST(MazeTest, InstabilityIsReportedAndAResetClearsIt) {
  MazeEpisode episode(Body::kAnt, Layouts().front(), 1000);
  episode.Start({});
  const std::vector<double> qpos(episode.simulation.qpos().begin(),
                                 episode.simulation.qpos().end());
  episode.simulation.SetState(qpos, std::vector<double>(14, 1e9));
  EXPECT_TRUE(episode.Step(Floats(8)).unstable);
  episode.Start({});
  EXPECT_FALSE(episode.Step(Floats(8)).unstable);
  EXPECT_TRUE(episode.Step(Floats(8, std::nanf(""))).unstable);
}

TEST(MazeTest, EqualSeedsAgreeAndOthersDiffer) {
  const auto task = Must(Must(FindWorld("antmaze-large"))->NewTask("ogbench"));
  const auto play = [&](uint64_t seed) {
    task->Reset(seed);
    for (int step = 0; step < 20; ++step) task->Step(Floats(8, 0.3F));
    return Floats(task->observation().begin(), task->observation().end());
  };
  const Floats first = play(1);
  EXPECT_NE(play(2), first);
  EXPECT_EQ(play(1), first);
}

TEST(MazeTest, AStitchTourEndsFourCellsFromItsStart) {
  const auto tour = Must(Must(FindWorld("pointmaze-large"))->NewTour("stitch"));
  for (int seed = 0; seed < 10; ++seed) {
    tour->Reset(seed);
    const auto distances = Layouts()[1].Distances(CellOf(tour->observation()));
    int rows = 1;
    while (!tour->Step(Floats(tour->command().begin(), tour->command().end())).ended()) ++rows;
    EXPECT_EQ(rows, 201);
    EXPECT_EQ(distances.at(CellOf(tour->observation())), 4);
  }
}

TEST(MazeTest, AnExploreTourTurnsEveryTenSteps) {
  const auto tour = Must(Must(FindWorld("antmaze-medium"))->NewTour("explore"));
  tour->Reset(0);
  for (int step = 1; step <= 30; ++step) {
    const float before = tour->command().back();
    tour->Step(Floats(8));
    EXPECT_EQ(tour->command().back() != before, step % 10 == 0) << step;
  }
}

TEST(MazeTest, UnknownNamesSuggestTheNearest) {
  EXPECT_THAT(Outcome(FindWorld("antmaze-medium-v0")), HasSubstr("'antmaze-medium'?"));
  EXPECT_THAT(Outcome(Must(FindWorld("antmaze-giant"))->NewTour("stich")), HasSubstr("'stitch'?"));
}

}  // namespace
}  // namespace empower
