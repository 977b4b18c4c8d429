#pragma once

#include <atomic>
#include <cstdint>

#include "empower/v1/learner.pb.h"
#include "lib/rpc/service.h"
#include "services/learner/board.h"

namespace empower {

class LearnerHandler final : public Service {
 public:
  LearnerHandler(Board& board, uint64_t seed, Metrics& metrics);

  absl::Status WatchPolicy(const grpc::ServerContext& context, const Stream& stream);
  absl::Status Evaluate(const grpc::ServerContext& context, const Stream& stream);
  absl::Status GetProgress(const grpc::ServerContext& context,
                           const v1::GetProgressRequest& request,
                           v1::GetProgressResponse& response);

 private:
  bool IsLive(const grpc::ServerContext& context) const;
  absl::Status EndOfStream() const;

  Board& board_;
  uint64_t seed_;
  std::atomic<int64_t> watchers_ = 0;
};

}  // namespace empower
