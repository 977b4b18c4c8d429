#include "lib/base/statistics.h"

#include <cmath>
#include <vector>

#include "tests/support/testing.h"

namespace empower {
namespace {

using Values = std::vector<double>;

TEST(RankCorrelationTest, MatchesSpearmansFormula) {
  // Rank differences 1, −1, 1, −1, 0: 1 − 6 × 4 / (5 × 24).
  EXPECT_DOUBLE_EQ(RankCorrelation(Values{1, 2, 3, 4, 500}, Values{20, 10, 40, 30, 50}), 0.8);
  EXPECT_DOUBLE_EQ(RankCorrelation(Values{1, 2, 3}, Values{9, 4, 1}), -1);
}

TEST(RankCorrelationTest, TiesShareTheirMeanRank) {
  EXPECT_DOUBLE_EQ(RankCorrelation(Values{1, 1, 2}, Values{1, 2, 3}), std::sqrt(3.0) / 2);
}

}  // namespace
}  // namespace empower
