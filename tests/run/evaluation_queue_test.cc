#include "core/run/evaluation_queue.h"

#include "tests/support/testing.h"

namespace empower {
namespace {

constexpr absl::Duration kNoWait = absl::ZeroDuration();

EvaluationJob Take(EvaluationQueue& queue) {
  return queue.Take(kNoWait).value_or(EvaluationJob{.update = -1});
}

TEST(EvaluationQueueTest, ALostActorsJobGoesToAnother) {
  EvaluationQueue queue;
  queue.Push({.update = 5});
  const EvaluationJob job = Take(queue);
  EXPECT_EQ(Take(queue).update, -1);
  EXPECT_FALSE(queue.AwaitFewerThan(1, kNoWait));
  queue.Return(job, std::nullopt);
  queue.Return(Take(queue), Evaluation());
  EXPECT_TRUE(queue.AwaitFewerThan(1, kNoWait));
  EXPECT_THAT(queue.TakeResults(), ElementsAre(testing::Key(5)));
}

TEST(EvaluationQueueTest, AStuckActorsJobGoesToAnotherAndTheFirstResultCounts) {
  EvaluationQueue queue;
  const absl::Time start = absl::UnixEpoch();
  queue.Push({.update = 5, .episodes = 1});
  const EvaluationJob stuck = queue.Take(kNoWait, start).value_or(EvaluationJob());
  EXPECT_FALSE(queue.Take(kNoWait, start + absl::Seconds(29)).has_value());
  const EvaluationJob again =
      queue.Take(kNoWait, start + absl::Seconds(30)).value_or(EvaluationJob());
  queue.Return(again, Evaluation{.dropped = 1}, start + absl::Seconds(130));
  EXPECT_TRUE(queue.AwaitFewerThan(1, kNoWait));
  queue.Return(stuck, Evaluation{.dropped = 2}, start + absl::Hours(1));
  EXPECT_EQ(queue.TakeResults().at(5).dropped, 1);

  // An episode is now known to take 100 seconds.
  queue.Push({.update = 6, .episodes = 2});
  EXPECT_TRUE(queue.Take(kNoWait, start).has_value());
  EXPECT_FALSE(queue.Take(kNoWait, start + absl::Seconds(599)).has_value());
  EXPECT_TRUE(queue.Take(kNoWait, start + absl::Seconds(600)).has_value());
}

TEST(EvaluationQueueTest, WithoutActorsOnlyTheNewestJobsAreKept) {
  EvaluationQueue queue;
  for (int update = 1; update <= 20; ++update) queue.Push({.update = update});
  EXPECT_EQ(Take(queue).update, 13);
}

}  // namespace
}  // namespace empower
