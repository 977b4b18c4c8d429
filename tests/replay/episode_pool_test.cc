#include "core/replay/episode_pool.h"

#include <cmath>
#include <map>

#include "tests/support/testing.h"

namespace empower {
namespace {

constexpr int kDraws = 100'000;

TEST(EpisodePoolTest, EveryStepIsEquallyLikely) {
  std::vector<Episode> episodes;
  for (const int steps : {3, 0, 1, 6}) {
    episodes.push_back({.actions = {.values = std::vector<float>(steps)}});
  }
  EpisodePool pool;
  for (const Episode& episode : episodes) pool.Add(episode);
  Rng rng(0);
  std::map<std::pair<const Episode*, int64_t>, double> shares;
  for (int i = 0; i < kDraws; ++i) {
    const auto [episode, index] = pool.Draw(rng);
    ASSERT_TRUE(index >= 0 && index < episode.steps());
    shares[{&episode, index}] += 1.0 / kDraws;
  }
  for (const auto& [step, share] : shares) EXPECT_NEAR(share, 0.1, 0.005);
}

TEST(EpisodePoolTest, GoalOffsetsFollowTheTruncatedGeometricLaw) {
  Rng rng(0);
  for (const double discount : {0.5, 0.99, 1.0}) {
    for (const int limit : {1, 2, 12}) {
      std::vector<double> shares(limit + 1);
      for (int i = 0; i < kDraws; ++i) shares.at(DrawOffset(limit, discount, rng)) += 1.0 / kDraws;
      double total = 0;
      for (int j = 1; j <= limit; ++j) total += std::pow(discount, j);
      EXPECT_EQ(shares[0], 0);
      for (int j = 1; j <= limit; ++j) EXPECT_NEAR(shares[j], std::pow(discount, j) / total, 0.006);
    }
  }
}

}  // namespace
}  // namespace empower
