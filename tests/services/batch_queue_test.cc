#include "services/learner/batch_queue.h"

#include <absl/synchronization/notification.h>

#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(BatchQueueTest, GivesBatchesInOrderFromABoundedLeadAndThenTheFailure) {
  std::atomic<int64_t> fetched = 0;
  const auto fetch = [&](int64_t update) -> BatchQueue::Fetched {
    if (++fetched > 100) return Refused("gone");
    return Batch{.env_steps = update};
  };
  BatchQueue queue(fetch, [] {}, 1, 1000);
  absl::Duration waited;
  for (int64_t update = 1; update <= 100; ++update) {
    ASSERT_EQ(Must(queue.Pop(waited)).env_steps, update);
    ASSERT_LE(fetched, update + 12);
  }
  EXPECT_THAT(Outcome(queue.Pop(waited)), HasSubstr("gone"));
}

TEST(BatchQueueTest, DestructionEndsAFetchThatWaits) {
  absl::Notification interrupted;
  const auto fetch = [&](int64_t) -> BatchQueue::Fetched {
    interrupted.WaitForNotification();
    return absl::CancelledError();
  };
  std::ignore = BatchQueue(fetch, [&] { interrupted.Notify(); }, 1, 9);
  EXPECT_TRUE(interrupted.HasBeenNotified());
}

}  // namespace
}  // namespace empower
