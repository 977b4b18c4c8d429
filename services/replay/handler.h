#pragma once

#include <memory>
#include <string>

#include "empower/v1/replay.pb.h"
#include "lib/base/latest.h"
#include "lib/rpc/service.h"
#include "services/replay/replay_buffer.h"

namespace empower {

// ReplayService over a ReplayBuffer; UNAVAILABLE until it has one.
class ReplayHandler final : public Service {
 public:
  struct Opened {
    std::shared_ptr<ReplayBuffer> buffer;
    std::string model_id;
    std::string model_env;
  };

  explicit ReplayHandler(Metrics& metrics);

  void Open(Opened opened) { opened_.Set(std::move(opened)); }

  absl::Status GetDataInfo(const grpc::ServerContext& context,
                           const v1::GetDataInfoRequest& request,
                           v1::GetDataInfoResponse& response);
  absl::Status AddChunks(const grpc::ServerContext& context, const v1::AddChunksRequest& request,
                         v1::AddChunksResponse& response);
  absl::Status Sample(const grpc::ServerContext& context, const Stream& stream);

 private:
  absl::StatusOr<Opened> Current() const;

  Latest<Opened> opened_;
};

}  // namespace empower
