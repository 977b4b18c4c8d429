#include "services/learner/methods/stitching.h"

#include <cmath>

#include "services/learner/run_job.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(StitchingTest, GoalsMoveAlongAChainOfEpisodesAGeometricNumberOfTimes) {
  Matrix starts;
  Matrix ends;
  for (int row = 0; row < 40; ++row) {
    starts.values.push_back(static_cast<float>(row));
    ends.values.push_back(static_cast<float>(row) + 1.2F);
  }
  Rng rng(0);
  EXPECT_EQ(Stitch(starts, ends, 0, rng), AllColumns(40));
  std::vector<int> reached(40);
  for (int trial = 0; trial < 2000; ++trial) ++reached.at(Stitch(starts, ends, 0.5, rng)[0]);
  for (int hops = 0; hops < 4; ++hops) EXPECT_NEAR(reached[hops], 1000 * std::pow(0.5, hops), 70);
}

TEST(StitchingTest, ItIsAutomaticOnlyForEpisodesTooShortForTheTask) {
  RunJob job{.world = Must(FindWorld("antmaze-medium"))};
  EXPECT_EQ(job.ForEpisodesOf(200).learner.stitching, 0.9);
  EXPECT_EQ(job.ForEpisodesOf(500).learner.stitching, 0);
  job.learner.stitching = 0.3;
  EXPECT_EQ(job.ForEpisodesOf(200).learner.stitching, 0.3);
}

}  // namespace
}  // namespace empower
