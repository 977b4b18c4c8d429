#include "services/rpc/open_streams.h"

#include <absl/time/clock.h>

#include <algorithm>

namespace empower {

bool OpenStreams::Open(grpc::ServerContext& call) {
  const absl::MutexLock lock(mu_);
  if (std::ssize(idle_since_) >= kMaxCalls / 2) {
    const auto oldest =
        std::ranges::min_element(idle_since_, {}, [](const auto& stream) { return stream.second; });
    if (oldest->second > absl::Now() - absl::Seconds(1)) return false;
    oldest->first->TryCancel();
    idle_since_.erase(oldest);
  }
  idle_since_[&call] = absl::InfiniteFuture();
  return true;
}

void OpenStreams::Close(grpc::ServerContext& call) {
  const absl::MutexLock lock(mu_);
  idle_since_.erase(&call);
}

void OpenStreams::SetIdle(grpc::ServerContext& call, bool idle) {
  const absl::MutexLock lock(mu_);
  if (const auto found = idle_since_.find(&call); found != idle_since_.end())
    found->second = idle ? absl::Now() : absl::InfiniteFuture();
}

}  // namespace empower
