#include "core/methods/crl/stitching.h"

#include <cmath>

#include "core/methods/crl/crl.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

// Rows on a line. Row i leads from i to i + 10.2, so row i + 10 is the nearest to go on with.
struct Line {
  Line() {
    for (int row = 0; row < 100; ++row) Add(static_cast<float>(row), 10.2F);
  }
  void Add(float start, float leg) {
    starts.values.push_back(start);
    ends.values.push_back(start + leg);
  }
  // How often in 2000 tries `row` ends up with each row's goal.
  std::vector<int> Reached(int row) const {
    Rng rng(0);
    std::vector<int> reached(starts.rows());
    for (int trial = 0; trial < 2000; ++trial) ++reached.at(Stitch(starts, ends, 0.5, rng).at(row));
    return reached;
  }

  Matrix starts;
  Matrix ends;
};

TEST(StitchingTest, GoalsMoveAlongAChainOfEpisodesAGeometricNumberOfTimes) {
  const Line line;
  Rng rng(0);
  EXPECT_EQ(Stitch(line.starts, line.ends, 0, rng), AllColumns(100));
  const std::vector<int> reached = line.Reached(0);
  for (size_t hops = 0; hops < 4; ++hops)
    EXPECT_NEAR(reached[10 * hops], 1000 * std::pow(0.5, hops), 70);
}

TEST(StitchingTest, AChainPassesOverNearerRowsThatTurnBackOrStandStill) {
  Line line;
  line.Add(10.2F, -8);
  line.Add(10.2F, 0.1F);
  const std::vector<int> reached = line.Reached(0);
  EXPECT_EQ(reached[100] + reached[101], 0);
  EXPECT_NEAR(reached[10], 500, 70);
  EXPECT_EQ(line.Reached(101)[101], 2000) << "a row that stands still keeps its goal";
}

TEST(StitchingTest, RowsThatStandOnOneSpotKeepTheirGoals) {
  Line line;
  for (int row = 0; row < 6; ++row) line.Add(5, 0);
  EXPECT_EQ(line.Reached(100)[100], 2000);
}

TEST(StitchingTest, ItIsAutomaticOnlyForEpisodesTooShortForTheTask) {
  LearningProblem problem{.policy = {.task_steps = 1000}, .offline_episode_steps = 500};
  Crl crl;
  EXPECT_EQ(crl.StitchingFor(problem), 0);
  problem.offline_episode_steps = 200;
  EXPECT_EQ(crl.StitchingFor(problem), 0.9);
  problem.moves_object = true;
  EXPECT_EQ(crl.StitchingFor(problem), 0);
  crl.stitching = 0.3;
  EXPECT_EQ(crl.StitchingFor(problem), 0.3);
}

}  // namespace
}  // namespace empower
