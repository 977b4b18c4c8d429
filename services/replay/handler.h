#pragma once

#include <atomic>
#include <memory>

#include "core/replay/replay_buffer.h"
#include "empower/v1/replay.grpc.pb.h"
#include "services/rpc/calls.h"

namespace empower {

// ReplayService over a ReplayBuffer; UNAVAILABLE until it has one.
class ReplayHandler final : public v1::ReplayService::Service {
 public:
  explicit ReplayHandler(Metrics& metrics)
      : calls_(v1::ReplayService::service_full_name(), metrics) {}

  void Open(std::shared_ptr<ReplayBuffer> buffer) { buffer_ = std::move(buffer); }

  grpc::Status GetDataInfo(grpc::ServerContext* context, const v1::GetDataInfoRequest* request,
                           v1::GetDataInfoResponse* response) override;
  grpc::Status AddChunks(grpc::ServerContext* context, const v1::AddChunksRequest* request,
                         v1::AddChunksResponse* response) override;
  grpc::Status Sample(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::SampleResponse, v1::SampleRequest>* stream) override;
  // One exchange of that stream.
  absl::Status SampleOnce(const v1::SampleRequest& request, v1::SampleResponse& response) const;

  const Calls& calls() const { return calls_; }

 private:
  absl::StatusOr<std::shared_ptr<ReplayBuffer>> Buffer() const;

  Calls calls_;
  std::atomic<std::shared_ptr<ReplayBuffer>> buffer_;
};

}  // namespace empower
