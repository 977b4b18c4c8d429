#include "lib/collect/collect.h"

#include "tests/support/testing.h"

namespace empower {
namespace {

absl::StatusOr<Collection> CollectIn(const std::string& env, const CollectOptions& options) {
  const World& world = *Must(FindWorld(env));
  return Collect(world, Must(LoadExpert(world, world.expert_weights())), options, {});
}

TEST(CollectTest, EqualSeedsGiveEqualDataAtAnyThreadCount) {
  const auto id = [](uint64_t seed, int threads) {
    const CollectOptions options{.kind = "stitch", .episodes = 5, .seed = seed, .threads = threads};
    return Must(CollectIn("antmaze-teleport", options)).dataset.Id();
  };
  EXPECT_EQ(id(1, 1), id(1, 3));
  EXPECT_NE(id(1, 1), id(2, 1));
}

TEST(CollectTest, EpisodesHaveOgbenchsLengthsAndTheSimulatorState) {
  const Dataset data =
      Must(CollectIn("antmaze-medium", {.kind = "explore", .episodes = 2})).dataset;
  EXPECT_THAT(data.episode_ends, ElementsAre(501, 1002));
  EXPECT_THAT(data.actions.values, testing::Each(AllOf(testing::Ge(-1), testing::Le(1))));
  EXPECT_THAT(data.observations.Row(700).first(15), testing::ElementsAreArray(data.qpos.Row(700)));
  EXPECT_THAT(data.observations.Row(700).last(14), testing::ElementsAreArray(data.qvel.Row(700)));
  EXPECT_THAT(
      Must(CollectIn("pointmaze-giant", {.kind = "navigate", .episodes = 1})).dataset.episode_ends,
      ElementsAre(2001));
}

TEST(CollectTest, TheShippedExpertReachesSevenGoalsAnEpisode) {
  const CollectOptions options{.kind = "navigate", .episodes = 40, .seed = 77, .threads = 2};
  EXPECT_GE(Must(CollectIn("antmaze-medium", options)).goals_reached, 7 * 40);
}

TEST(CollectTest, AnImpossibleSizeIsRefused) {
  EXPECT_THAT(Outcome(CollectIn("antmaze-medium", {.kind = "navigate", .episodes = 1'000'000})),
              HasSubstr("limit of 8 GiB"));
}

TEST(CollectTest, UnstableEpisodesAreDroppedCountedAndReplaced) {
  std::atomic<int64_t> dropped = 0;
  const auto third = [](int attempt) {
    return attempt < 2 ? std::nullopt : std::optional(attempt);
  };
  EXPECT_EQ(Must(FirstStableEpisode(dropped, third)), 2);
  EXPECT_EQ(dropped, 2);
  EXPECT_THAT(Outcome(FirstStableEpisode(dropped, [](int) { return std::optional<int>(); })),
              HasSubstr("unstable in 20 episodes"));
}

TEST(ExpertTest, TrainingIsRepeatableAndItsFileLoads) {
  const World& world = *Must(FindWorld("antmaze-medium"));
  const ExpertJob job{
      .settings = {.sac = {.width = 8}, .envs = 4, .batch_size = 8, .random_steps = 20},
      .env_steps = 100};
  const std::string weights = Must(TrainExpert(world, job, {}));
  EXPECT_EQ(Must(TrainExpert(world, job, {})), weights);
  EXPECT_EQ(Must(LoadExpert(world, weights))(std::vector<float>(29)).size(), 8);
}

}  // namespace
}  // namespace empower
