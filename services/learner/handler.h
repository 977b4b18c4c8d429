#pragma once

#include <atomic>
#include <cstdint>

#include "core/run/learner_outputs.h"
#include "empower/v1/learner.grpc.pb.h"
#include "services/rpc/calls.h"

namespace empower {

class LearnerHandler final : public v1::LearnerService::Service {
 public:
  enum class Phase : uint8_t { kRunning, kFinished, kStopping };

  LearnerHandler(LearnerOutputs& outputs, uint64_t seed, Metrics& metrics)
      : calls_(v1::LearnerService::service_full_name(), metrics), outputs_(outputs), seed_(seed) {}

  grpc::Status WatchPolicy(grpc::ServerContext* context, const v1::WatchPolicyRequest* request,
                           grpc::ServerWriter<v1::WatchPolicyResponse>* stream) override;
  grpc::Status Evaluate(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::EvaluateResponse, v1::EvaluateRequest>* stream) override;
  grpc::Status GetProgress(grpc::ServerContext* context, const v1::GetProgressRequest* request,
                           v1::GetProgressResponse* response) override;

  std::atomic<Phase> phase = Phase::kRunning;
  Latest<v1::RunSetting> setting;  // To be set before the first policy.

  const Calls& calls() const { return calls_; }

 private:
  bool IsLive(const grpc::ServerContext& context) const;
  absl::Status EndOfStream() const;

  Calls calls_;
  LearnerOutputs& outputs_;
  uint64_t seed_;
  std::atomic<int64_t> watchers_ = 0;
};

}  // namespace empower
