#include "services/learner/evaluation_queue.h"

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
  EXPECT_FALSE(queue.AwaitAll(kNoWait));
  queue.Return(job, std::nullopt);
  queue.Return(Take(queue), Evaluation());
  EXPECT_TRUE(queue.AwaitAll(kNoWait));
  EXPECT_THAT(queue.TakeResults(), ElementsAre(testing::Key(5)));
}

TEST(EvaluationQueueTest, WithoutActorsOnlyTheNewestJobsAreKept) {
  EvaluationQueue queue;
  for (int update = 1; update <= 20; ++update) queue.Push({.update = update});
  EXPECT_EQ(Take(queue).update, 13);
}

}  // namespace
}  // namespace empower
