#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include "services/rpc/calls.h"

namespace empower {
namespace {

TEST(OpenStreamsTest, BusyStreamsGetHalfOfTheCallsAndAClosedOneMakesRoom) {
  constexpr int kThreads = 4;
  OpenStreams streams;
  std::vector<grpc::ServerContext> calls(kMaxCalls);
  const auto open_all = [&] {
    std::atomic<int> opened = 0;
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int first = 0; first < kThreads; ++first) {
      threads.emplace_back([&, first] {
        for (int i = first; i < kMaxCalls; i += kThreads) {
          if (streams.Open(calls[i])) ++opened;
          streams.SetIdle(calls[i], false);
        }
      });
    }
    threads.clear();
    return opened.load();
  };
  EXPECT_EQ(open_all(), kMaxCalls / 2);
  for (grpc::ServerContext& call : calls) streams.Close(call);
  EXPECT_EQ(open_all(), kMaxCalls / 2);
}

}  // namespace
}  // namespace empower
