#pragma once

#include <memory>
#include <string>

#include "empower/v1/replay.grpc.pb.h"
#include "lib/base/latest.h"
#include "services/replay/replay_buffer.h"

namespace empower {

// ReplayService over a ReplayBuffer; UNAVAILABLE until it has one.
class ReplayHandler final : public v1::ReplayService::Service {
 public:
  void Open(std::shared_ptr<ReplayBuffer> buffer, std::string model_id) {
    opened_.Set({.buffer = std::move(buffer), .model_id = std::move(model_id)});
  }

  grpc::Status GetDataInfo(grpc::ServerContext* context, const v1::GetDataInfoRequest* request,
                           v1::GetDataInfoResponse* response) override;
  grpc::Status AddChunks(grpc::ServerContext* context, const v1::AddChunksRequest* request,
                         v1::AddChunksResponse* response) override;
  grpc::Status Sample(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::SampleResponse, v1::SampleRequest>* stream) override;

 private:
  struct Opened {
    std::shared_ptr<ReplayBuffer> buffer;
    std::string model_id;
  };

  absl::StatusOr<Opened> Current() const;

  Latest<Opened> opened_;
};

}  // namespace empower
