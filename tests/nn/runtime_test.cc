#include "lib/nn/runtime.h"

#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(TrainingThreadsTest, AnExceptionInAnyTaskReachesTheCaller) {
  TrainingThreads threads(2);
  const auto fail = [] { throw std::runtime_error("broken"); };
  EXPECT_THROW(threads.Run([&] { SideBySide({[] {}, fail}); }), std::runtime_error);
  EXPECT_THROW(
      threads.Run([&] { SideBySide({[&] { ShareOut(3, [&](int64_t) { fail(); }); }, [] {}}); }),
      std::runtime_error);
}

TEST(TrainingThreadsTest, NestedWorkIsDoneOnce) {
  std::vector<int> visits(2000);
  const auto half = [&](int64_t first) {
    return [&, first] { ShareOut(1000, [&](int64_t i) { ++visits[first + i]; }); };
  };
  TrainingThreads(2).Run([&] { SideBySide({half(0), half(1000)}); });
  EXPECT_THAT(visits, testing::Each(1));
}

}  // namespace
}  // namespace empower
