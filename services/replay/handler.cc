#include "services/replay/handler.h"

#include <absl/time/clock.h>

#include "services/rpc/endpoints.h"
#include "services/rpc/messages.h"
#include "services/rpc/repeated.h"

namespace empower {
namespace {

// How long a call waits for the other side before it says so and lets its caller try again.
constexpr absl::Duration kPatience = absl::Seconds(1);

absl::Status CheckFitsInMessage(const BatchPlan& plan, const OfflineData& data) {
  RETURN_IF_ERROR(plan.Validate(data.observation_size(), data.action_size()));
  int64_t values = 0;
  for (const auto& [name, width] : plan.FieldWidths(data.observation_size(), data.action_size()))
    values += width;
  if (plan.rows * values * int64_t{sizeof(float)} <= kMaxPayloadBytes) return absl::OkStatus();
  return Invalid(plan.rows, " rows of ", values, " values are over 64 MiB; ask for fewer");
}

}  // namespace

absl::StatusOr<std::shared_ptr<ReplayBuffer>> ReplayHandler::Buffer() const {
  std::shared_ptr<ReplayBuffer> buffer = buffer_;
  if (buffer == nullptr) return absl::UnavailableError("the dataset has not been scored yet");
  return buffer;
}

grpc::Status ReplayHandler::GetDataInfo(grpc::ServerContext* /*context*/,
                                        const v1::GetDataInfoRequest* /*request*/,
                                        v1::GetDataInfoResponse* response) {
  return calls_.Unary("GetDataInfo", [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::shared_ptr<ReplayBuffer> buffer, Buffer());
    *response = ToMessage(buffer->Describe());
    return absl::OkStatus();
  });
}

grpc::Status ReplayHandler::AddChunks(grpc::ServerContext* /*context*/,
                                      const v1::AddChunksRequest* request,
                                      v1::AddChunksResponse* response) {
  return calls_.Unary("AddChunks", [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::shared_ptr<ReplayBuffer> buffer, Buffer());
    if (const std::string& id = buffer->offline().info.data_id;
        !request->data_id().empty() && request->data_id() != id) {
      return Invalid("it belongs to another run: it holds dataset ", id,
                     ", but the actor's learner has ", request->data_id());
    }
    ASSIGN_OR_RETURN(std::vector<Chunk> chunks, FromMessage(*request));
    const auto abandoned = buffer->Add(std::move(chunks), absl::Now(), kPatience);
    // A failed disk ends replay. The actor keeps its steps for the next one.
    if (absl::IsDataLoss(abandoned.status()))
      return absl::UnavailableError(abandoned.status().message());
    RETURN_IF_ERROR(abandoned.status());
    AppendTo(response->mutable_abandoned_episode_ids(), *abandoned);
    return absl::OkStatus();
  });
}

absl::Status ReplayHandler::SampleOnce(const v1::SampleRequest& request,
                                       v1::SampleResponse& response) const {
  ASSIGN_OR_RETURN(const std::shared_ptr<ReplayBuffer> buffer, Buffer());
  ASSIGN_OR_RETURN(const BatchPlan plan, FromMessage(request));
  RETURN_IF_ERROR(CheckFitsInMessage(plan, buffer->offline()));
  ASSIGN_OR_RETURN(const Batch batch, buffer->Sample(plan, kPatience));
  response = ToMessage(batch);
  return absl::OkStatus();
}

grpc::Status ReplayHandler::Sample(
    grpc::ServerContext* context,
    grpc::ServerReaderWriter<v1::SampleResponse, v1::SampleRequest>* stream) {
  return calls_.AnswerEach("Sample", *context, *stream,
                           std::bind_front(&ReplayHandler::SampleOnce, this));
}

}  // namespace empower
