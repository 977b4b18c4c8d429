#pragma once

#include <atomic>
#include <cstdint>

#include "empower/v1/learner.grpc.pb.h"
#include "services/learner/board.h"

namespace empower {

class LearnerHandler final : public v1::LearnerService::Service {
 public:
  LearnerHandler(Board& board, uint64_t seed) : board_(board), seed_(seed) {}

  grpc::Status WatchPolicy(grpc::ServerContext* context, const v1::WatchPolicyRequest* request,
                           grpc::ServerWriter<v1::WatchPolicyResponse>* stream) override;
  grpc::Status Evaluate(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::EvaluateResponse, v1::EvaluateRequest>* stream) override;
  grpc::Status GetProgress(grpc::ServerContext* context, const v1::GetProgressRequest* request,
                           v1::GetProgressResponse* response) override;

 private:
  bool IsLive(const grpc::ServerContext& context) const;
  grpc::Status EndOfStream() const;

  Board& board_;
  uint64_t seed_;
  std::atomic<int64_t> watchers_ = 0;
};

}  // namespace empower
