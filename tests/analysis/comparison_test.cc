#include "lib/analysis/comparison.h"

#include <cmath>

#include "lib/base/random.h"
#include "lib/report/comparison_report.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(IntervalTest, QuantilesMatchStudentsTable) {
  for (const auto& [freedom, t] :
       {std::pair(1, 12.706), {2, 4.303}, {7, 2.365}, {30, 2.042}, {999, 1.962}}) {
    const Interval interval = Interval::Of(std::vector<double>(freedom + 1), /*least_deviation=*/1);
    EXPECT_NEAR(interval.margin * std::sqrt(freedom + 1), t, 1e-3) << freedom;
  }
}

TEST(IntervalTest, NineteenInTwentyHoldTheTrueMean) {
  Rng rng(0);
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    held += Interval::Of(std::vector{rng.Normal(), rng.Normal(), rng.Normal()}).Contains(0) ? 1 : 0;
  }
  EXPECT_NEAR(held, 1900, 30);
}

// Runs that start at 0 and end with these successes after 1000 steps.
MethodRecord MethodOf(const std::string& name, const std::vector<double>& successes,
                      int64_t episodes = 1'000'000) {
  MethodRecord method{.name = name};
  for (const double success : successes) {
    method.runs.push_back({.seed = std::ssize(method.runs),
                           .curve = {{1, {0, 0, episodes}}, {2, {1000, success, episodes}}}});
  }
  return method;
}

std::string Differences(const std::vector<MethodRecord>& methods) {
  return ComparisonReport{.plan = {}, .methods = methods}.Tables().at(1).rows.at(1).at(2);
}

TEST(ComparisonTest, PairingFindsASmallGainAmongVeryDifferentSeeds) {
  // The differences have a mean of 0.05 and a deviation of 0.01, and 4.303 × 0.01 / √3 is 0.025.
  const MethodRecord plain = MethodOf("a", {0.1, 0.5, 0.9});
  const MethodRecord better = MethodOf("b", {0.14, 0.55, 0.96});
  EXPECT_EQ(Differences({plain, better}), "+0.05 ± 0.02, higher");
  EXPECT_EQ(Differences({better, plain}), "-0.05 ± 0.02, lower");
  EXPECT_THAT(Differences({plain, MethodOf("b", {0.96, 0.55, 0.14})}),
              HasSubstr("no clear difference"));
}

TEST(ComparisonTest, OneSeedOrALuckyAgreementIsNoEvidence) {
  EXPECT_EQ(Differences({MethodOf("a", {0.1}), MethodOf("b", {0.9})}),
            "+0.80, no clear difference");
  EXPECT_THAT(Differences({MethodOf("a", {0.5, 0.5}, 100), MethodOf("b", {0.51, 0.51}, 100)}),
              HasSubstr("no clear difference"));
}

TEST(ComparisonTest, SeedsThatNeverReachALevelCountTowardsItsMedian) {
  const MethodRecord method = MethodOf("a", {0.2, 0.6, 0.9});
  EXPECT_EQ(method.StepsToReach(0.6), 1000);
  EXPECT_EQ(method.StepsToReach(0.7), std::nullopt);
  EXPECT_DOUBLE_EQ(method.runs[1].MeanSuccess().value, 0.3);
}

TEST(ComparisonTest, CoverageCountsEachCellOnce) {
  const std::vector<Area> cells = {{.box = {.high = {1, 1}}},
                                   {.box = {.low = {1, 0}, .high = {2, 1}}}};
  const Path visits = {{0.1, 0}, {0.2, 0}, {0.3, 0}, {7, 7}};
  EXPECT_EQ(CoverageOf(visits, cells).value, 0.5);
  EXPECT_EQ((MethodRecord{.runs = {{.visits = visits}}}.ShareOfVisits(cells)), 0.75);
}

TEST(ComparisonTest, ExtraEvaluationsOnTheSameLineChangeNothing) {
  MethodRecord method = MethodOf("a", {0.8, 0.8});
  method.runs[0].curve = {
      {1, {0, 0, 10}}, {2, {100, 0.08, 10}}, {3, {250, 0.2, 10}}, {4, {1000, 0.8, 10}}};
  EXPECT_NEAR(method.runs[0].MeanSuccess().value, 0.4, 1e-12);
  EXPECT_NEAR(method.Curve().at(2).second.mean, 0.2, 1e-12);
}

}  // namespace
}  // namespace empower
