#include "core/run/explorer.h"

#include <map>

#include "tests/support/testing.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

// Its intent is the step count.
Matrix Tenth(PolicyInput& input, uint64_t /*seed*/) {
  input.intents.values.assign(input.steps.begin(), input.steps.end());
  Matrix actions = input.observations;
  for (float& action : actions.values) action /= 10;
  return actions;
}

Explorer ExplorerOf(const std::vector<int>& lengths, int unstable_period) {
  std::vector<std::unique_ptr<GoalTask>> tasks;
  tasks.reserve(lengths.size());
  for (const int length : lengths) {
    tasks.push_back(std::make_unique<CountingTask>(length, unstable_period));
  }
  return {std::move(tasks), 0, 0};
}

TEST(ExplorerTest, ChunksJoinUpIntoWholeEpisodes) {
  Explorer explorer = ExplorerOf({4, 7, 10}, 1000);
  std::map<uint64_t, int64_t> steps;
  int64_t successes = 0;
  for (int i = 0; i < 4; ++i) {
    const Explorer::Round round = Must(explorer.Play(Tenth, 5));
    successes += round.successes;
    for (const Chunk& chunk : round.chunks) {
      Must(chunk.Validate(1, 1));
      ASSERT_EQ(chunk.offset, steps[chunk.episode_id]);
      steps[chunk.episode_id] += std::ssize(chunk.actions);
      EXPECT_EQ(chunk.observations.front(), chunk.offset);
      EXPECT_EQ(chunk.observations.back(), steps[chunk.episode_id]);
      EXPECT_EQ(chunk.actions.front(), chunk.observations.front() / 10);
      EXPECT_EQ(chunk.intents,
                std::vector(chunk.observations.begin(), chunk.observations.end() - 1));
    }
  }
  EXPECT_EQ(successes, (20 / 4) + (20 / 7) + (20 / 10));
  EXPECT_EQ(steps.size(), successes + 1);
}

TEST(ExplorerTest, AnUnstableEpisodeIsDroppedAndCounted) {
  Explorer explorer = ExplorerOf({10}, 1);
  const uint64_t id = Must(explorer.Play(Tenth, 2)).chunks.at(0).episode_id;
  const Explorer::Round round = Must(explorer.Play(Tenth, 2));
  EXPECT_EQ(round.dropped_episodes, 1);
  EXPECT_EQ(round.chunks.at(1).actions.size(), 1);
  EXPECT_EQ(round.chunks.at(0).episode_id, id);
  EXPECT_EQ(round.chunks.at(0).ending, Ending::kDropped);
  EXPECT_NE(round.chunks.at(1).episode_id, id);
}

TEST(ExplorerTest, AnAbandonedEpisodeStartsAfresh) {
  Explorer explorer = ExplorerOf({10, 10}, 1000);
  explorer.Abandon(Must(explorer.Play(Tenth, 4)).chunks.at(0).episode_id);
  EXPECT_THAT(Must(explorer.Play(Tenth, 4)).chunks,
              ElementsAre(testing::Field(&Chunk::offset, 0), testing::Field(&Chunk::offset, 4)));
}

}  // namespace
}  // namespace empower
