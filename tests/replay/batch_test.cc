#include "core/replay/batch.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/replay/offline_data.h"
#include "lib/base/statistics.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

constexpr int kSteps = 10;

// One episode whose observation and action are the step, as both the offline and the online data.
class BatchTest : public testing::Test {
 protected:
  BatchTest() {
    Dataset dataset{.episode_ends = {kSteps + 1}};
    for (int t = 0; t <= kSteps; ++t) dataset.observations.values.push_back(static_cast<float>(t));
    dataset.actions = dataset.observations;
    data_ = OfflineData::From(dataset, values_);
    data_.episodes[0].terminated = true;
    pool_.Add(data_.episodes[0]);
  }

  // The targets of each step's rows, with the mean of 4 added back.
  std::map<int, std::vector<double>> Targets(BatchPlan plan) const {
    plan.rows = 40'000;
    const Batch batch = SampleBatch(plan, pool_, pool_);
    std::map<int, std::vector<double>> targets;
    for (int64_t row = 0; row < plan.rows; ++row)
      targets[static_cast<int>(batch.fields.at("observations").values[row])].push_back(
          batch.fields.at("bonus_targets").values[row] + 4);
    return targets;
  }

  std::vector<float> values_ = {3, 9, 4, 1, 5, 8, 2, 6, 0, 5, 1};
  OfflineData data_;
  EpisodePool pool_;
};

TEST_F(BatchTest, AWindowTakesTheHighestOfTheNextFew) {
  const std::vector<double> expected = {9, 5, 8, 8, 8, 6, 6, 5, 5, 1};
  for (const auto& [t, targets] : Targets({.bonus_form = BonusForm::kWindow, .bonus_steps = 3})) {
    EXPECT_THAT(targets, testing::Each(expected.at(t))) << t;
  }
}

TEST_F(BatchTest, TheRewardFormAveragesToTheDiscountedMean) {
  for (const auto& [t, targets] : Targets({.bonus_form = BonusForm::kReward, .bonus_steps = 4})) {
    double sum = 0;
    double weights = 0;
    for (int later = t + 1; later <= kSteps; ++later) {
      sum += std::pow(0.75, later) * values_[later];
      weights += std::pow(0.75, later);
    }
    EXPECT_NEAR(Mean(targets), sum / weights, 0.15) << t;
  }
}

TEST_F(BatchTest, TheOriginControlKnowsOnlyWhereARowIsFrom) {
  EXPECT_THAT(
      SampleBatch({.rows = 4, .online_rows = 2, .bonus_source = BonusSource::kOrigin}, pool_, pool_)
          .fields.at("bonus_targets")
          .values,
      ElementsAre(0.4F, 0.4F, 0, 0));
}

TEST_F(BatchTest, TheShuffledControlKeepsTheValuesButNotTheirStates) {
  std::vector<float> rising(5000);
  std::ranges::iota(rising, 0);
  const std::vector<float> values = data_.ScoresOf(rising, 1).shuffled.values;
  const std::vector<double> shuffled(values.begin(), values.end());
  EXPECT_NEAR(Mean(shuffled), 0, 0.15);
  EXPECT_NEAR(RankCorrelation(shuffled, std::vector<double>(rising.begin(), rising.end())), 0,
              0.05);

  const Series& own = data_.episodes[0].scores.shuffled;
  for (const auto& [t, targets] : Targets({.bonus_form = BonusForm::kWindow,
                                           .bonus_source = BonusSource::kShuffled,
                                           .bonus_steps = 2})) {
    EXPECT_THAT(targets, testing::Each(
                             std::max(own.values[t + 1], own.values[std::min(t + 2, kSteps)]) + 4));
  }
}

TEST_F(BatchTest, OnlineSpansAreAlignedAndTheLastIsPadded) {
  const Batch batch = SampleBatch({.rows = 200, .online_rows = 200, .span = 4}, pool_, pool_);
  std::map<float, std::vector<float>> spans;
  for (int64_t row = 0; row < 200; ++row) {
    std::vector<float> span = {batch.fields.at("span_steps").values[row],
                               batch.fields.at("terminated").values[row]};
    Append(span, std::span(batch.fields.at("span_actions").values).subspan(4 * row, 4));
    Append(span, std::span(batch.fields.at("span_observations").values).subspan(4 * row, 4));
    spans[batch.fields.at("observations").values[row]] = span;
  }
  using testing::Pair;
  EXPECT_THAT(spans, ElementsAre(Pair(0, ElementsAre(4, 0, 0, 1, 2, 3, 1, 2, 3, 4)),
                                 Pair(4, ElementsAre(4, 0, 4, 5, 6, 7, 5, 6, 7, 8)),
                                 Pair(8, ElementsAre(2, 1, 8, 9, 9, 9, 9, 10, 10, 10))));
}

}  // namespace
}  // namespace empower
