#include <gtest/gtest.h>

#include <string_view>
#include <thread>
#include <vector>

namespace empower {
namespace {

void Race() {
  int count = 0;
  const auto add = [&] { ++count; };
  const std::jthread first(add);
  const std::jthread second(add);
}

void Overrun() {
  std::vector<int> values(3);
  *values.end() = 1;
}

TEST(SanitizerDeathTest, NoticesAPlantedFault) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const bool threads = std::string_view(EMPOWER_SANITIZERS).starts_with("thread");
  EXPECT_DEATH((threads ? Race : Overrun)(), "data race|heap-buffer-overflow");
}

}  // namespace
}  // namespace empower
