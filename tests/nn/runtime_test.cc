#include "lib/nn/runtime.h"

#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(TrainingThreadsTest, AnExceptionInEitherHalfReachesTheCaller) {
  TrainingThreads threads(2);
  const auto fail = [] { throw std::runtime_error("broken"); };
  EXPECT_THROW(threads.Run([] {}, fail), std::runtime_error);
  EXPECT_THROW(threads.Run(fail, [] {}), std::runtime_error);
}

}  // namespace
}  // namespace empower
