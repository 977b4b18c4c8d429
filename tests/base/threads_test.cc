#include "lib/base/threads.h"

#include <vector>

#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(ParallelForTest, VisitsEachIndexOnce) {
  std::vector<int> visits(1000);
  Must(ParallelFor(1000, 4, [&](int64_t i) {
    ++visits[i];
    return absl::OkStatus();
  }));
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(ParallelForTest, AnExceptionBecomesTheResult) {
  const auto work = [](int64_t) -> absl::Status { throw std::runtime_error("broken"); };
  EXPECT_EQ(Outcome(ParallelFor(10, 3, work)), "INTERNAL: broken");
}

TEST(TaskGroupTest, TheFirstTaskToEndStopsTheRestAndGivesTheResult) {
  TaskGroup tasks({});
  const auto wait = [&] {
    SleepUnlessStopped(absl::Hours(1), tasks.stop());
    return CheckNotStopped(tasks.stop());
  };
  EXPECT_THAT(Outcome(tasks.RunUntilFirstEnds({wait, [] { return Invalid("first"); }, wait})),
              HasSubstr("first"));
}

}  // namespace
}  // namespace empower
