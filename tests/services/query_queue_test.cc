#include "services/estimator/query_queue.h"

#include <absl/synchronization/notification.h>

#include <future>

#include "core/estimator/training.h"
#include "tests/support/testing.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

// One thread, whose first pass waits for `gate_`, so that what is sent meanwhile queues up.
class QueryQueueTest : public testing::Test {
 protected:
  using Reply = std::future<absl::StatusOr<std::vector<float>>>;

  // Returns once the query is in the queue, which is when it is first asked whether to give up.
  Reply Send(const Model& model, int64_t first, int64_t rows, bool abandoned = false) {
    const auto queued = std::make_shared<absl::Notification>();
    Reply reply = std::async(std::launch::async, [=, this, &model] {
      return queue_.Score(model, data_.observations.Slice(first, rows), [&] {
        if (!queued->HasBeenNotified()) queued->Notify();
        return abandoned;
      });
    });
    queued->WaitForNotification();
    return reply;
  }

  void Expect(Reply& reply, const Model& model, int64_t first, int64_t rows) const {
    EXPECT_THAT(Must(reply.get()),
                testing::Pointwise(testing::FloatNear(1e-5),
                                   Must(model.Empowerment(data_.observations.Slice(first, rows)))));
  }

  Dataset data_ = RandomWalks(10, 100, 0);
  Model model_ = Must(TrainModel(data_, {.settings = SmallEstimator(1)}, {}));
  absl::Notification busy_;
  absl::Notification gate_;
  std::vector<int64_t> passes_;
  QueryQueue queue_{{.max_queries = 5, .max_states = 1000}, 1, [this](int64_t queries) {
                      passes_.push_back(queries);
                      if (!busy_.HasBeenNotified()) busy_.Notify();
                      gate_.WaitForNotification();
                    }};
  Reply blocker_ = Send(model_, 0, 1);

  void SetUp() override { busy_.WaitForNotification(); }
};

TEST_F(QueryQueueTest, WaitingQueriesOfOneModelShareAPass) {
  const Model other = Must(TrainModel(data_, {.settings = SmallEstimator(1), .seed = 1}, {}));
  Reply a = Send(model_, 1, 2);
  Reply b = Send(model_, 50, 7);
  Reply c = Send(other, 50, 7);
  gate_.Notify();
  Expect(a, model_, 1, 2);
  Expect(b, model_, 50, 7);
  Expect(c, other, 50, 7);
  EXPECT_THAT(passes_, ElementsAre(1, 2, 1));
}

TEST_F(QueryQueueTest, ASmallQueryDoesNotWaitForAllOfALargeOne) {
  const int64_t rows = model_.slice_states() * 7 / 2;
  Reply large = Send(model_, 0, rows);
  Reply small = Send(model_, 500, 1);
  gate_.Notify();
  Expect(large, model_, 0, rows);
  Expect(small, model_, 500, 1);
  EXPECT_THAT(passes_, ElementsAre(1, 1, 2, 1, 1));
}

TEST_F(QueryQueueTest, ABadStateFailsOnlyItsOwnQuery) {
  data_.observations.values[2 * size_t{11}] = HUGE_VALF;
  Reply bad = Send(model_, 10, 3);
  Reply good = Send(model_, 20, 3);
  gate_.Notify();
  EXPECT_THAT(Outcome(bad.get()), StartsWith("INVALID_ARGUMENT: states[1]"));
  Expect(good, model_, 20, 3);
}

TEST_F(QueryQueueTest, AFullQueueRefusesAtOnceAndRecovers) {
  const auto score = [&](int64_t rows) {
    return Outcome(queue_.Score(model_, data_.observations.Slice(0, rows), [] { return false; }));
  };
  EXPECT_THAT(score(1000), StartsWith("RESOURCE_EXHAUSTED"));
  std::vector<Reply> waiting(4);
  for (Reply& reply : waiting) reply = Send(model_, 0, 1);
  EXPECT_THAT(score(1), StartsWith("RESOURCE_EXHAUSTED"));
  gate_.Notify();
  waiting.clear();
  blocker_.wait();
  EXPECT_EQ(score(1000), "OK");
}

TEST_F(QueryQueueTest, AnAbandonedQueryCostsNoWork) {
  EXPECT_THAT(Outcome(Send(model_, 0, 900, /*abandoned=*/true).get()), StartsWith("CANCELLED"));
  gate_.Notify();
  blocker_.wait();
  EXPECT_THAT(passes_, ElementsAre(1));
}

TEST_F(QueryQueueTest, AfterARefusalTheBacklogIsKeptShortButSmallQueriesPass) {
  QueryQueue::Place backlog = Must(queue_.Admit(300));
  EXPECT_EQ(Outcome(queue_.Admit(300)), "OK");
  EXPECT_THAT(Outcome(queue_.Admit(800)), StartsWith("RESOURCE_EXHAUSTED"));
  EXPECT_THAT(Outcome(queue_.Admit(300)), StartsWith("RESOURCE_EXHAUSTED"));
  EXPECT_EQ(Outcome(queue_.Admit(1)), "OK");
  backlog.reset();
  EXPECT_EQ(Outcome(queue_.Admit(300)), "OK");
  gate_.Notify();
}

}  // namespace
}  // namespace empower
