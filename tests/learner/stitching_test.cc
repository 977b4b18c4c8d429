#include "services/learner/methods/stitching.h"

#include <cmath>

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

}  // namespace
}  // namespace empower
