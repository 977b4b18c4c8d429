#include "services/replay/handler.h"

#include <absl/time/clock.h>

#include "lib/rpc/repeated.h"

namespace empower {
namespace {

// How long a call waits for the other side before it says so and lets its caller try again.
constexpr absl::Duration kPatience = absl::Seconds(1);

absl::StatusOr<std::vector<Chunk>> ChunksOf(const v1::AddChunksRequest& request) {
  std::vector<Chunk> chunks;
  for (const v1::Chunk& chunk : request.chunks()) {
    if (!v1::Ending_IsValid(chunk.ending())) {
      return Invalid("chunks[", chunks.size(), "]: unknown ending ", chunk.ending());
    }
    chunks.push_back({.episode_id = chunk.episode_id(),
                      .offset = chunk.offset(),
                      .observations = FromRepeated(chunk.observations()),
                      .actions = FromRepeated(chunk.actions()),
                      .ending = static_cast<Ending>(chunk.ending()),
                      .intents = FromRepeated(chunk.intents())});
  }
  return chunks;
}

absl::StatusOr<v1::SampleResponse> AnswerSample(ReplayBuffer& buffer,
                                                const v1::SampleRequest& request) {
  if (!v1::BonusForm_IsValid(request.bonus_form()) ||
      !v1::BonusSource_IsValid(request.bonus_source())) {
    return Invalid("unknown bonus_form or bonus_source");
  }
  const BatchPlan plan{.rows = request.rows(),
                       .online_rows = request.online_rows(),
                       .goal_columns = FromRepeated(request.goal_columns()),
                       .goal_discounts = FromRepeated(request.goal_discounts()),
                       .seed = request.seed(),
                       .bonus_form = static_cast<BonusForm>(request.bonus_form()),
                       .bonus_source = static_cast<BonusSource>(request.bonus_source()),
                       .bonus_steps = request.bonus_steps(),
                       .span = request.span(),
                       .intent_size = request.intent_size()};
  ASSIGN_OR_RETURN(const SampledBatch batch, buffer.Sample(plan, request.min_env_steps(),
                                                           request.max_env_steps(), kPatience));
  v1::SampleResponse response;
  response.set_offline_rows(static_cast<int32_t>(batch.offline_rows));
  AppendTo(response.mutable_observations(), batch.observations);
  AppendTo(response.mutable_actions(), batch.actions);
  AppendTo(response.mutable_goals(), batch.goals);
  AppendTo(response.mutable_bonus_targets(), batch.bonus_targets);
  AppendTo(response.mutable_span_actions(), batch.span_actions);
  AppendTo(response.mutable_span_observations(), batch.span_observations);
  AppendTo(response.mutable_span_steps(), batch.span_steps);
  AppendTo(response.mutable_terminated(), batch.terminated);
  AppendTo(response.mutable_intents(), batch.intents);
  response.set_env_steps(buffer.stats().env_steps);
  return response;
}

}  // namespace

ReplayHandler::ReplayHandler(Metrics& metrics) : Service("empower.v1.ReplayService", metrics) {
  Add("GetDataInfo", &ReplayHandler::GetDataInfo);
  Add("AddChunks", &ReplayHandler::AddChunks);
  Add("Sample", &ReplayHandler::Sample);
}

absl::StatusOr<ReplayHandler::Opened> ReplayHandler::Current() const {
  const std::shared_ptr<const Opened> opened = opened_.Get();
  if (opened == nullptr) return absl::UnavailableError("the dataset has not been scored yet");
  return *opened;
}

absl::Status ReplayHandler::GetDataInfo(const grpc::ServerContext& /*context*/,
                                        const v1::GetDataInfoRequest& /*request*/,
                                        v1::GetDataInfoResponse& response) {
  ASSIGN_OR_RETURN(const Opened opened, Current());
  const OfflineData& offline = opened.buffer->offline();
  response.set_data_id(offline.id);
  response.set_model_id(opened.model_id);
  response.set_action_size(static_cast<int32_t>(offline.action_size()));
  AppendTo(response.mutable_observation_mean(), offline.moments.mean);
  AppendTo(response.mutable_observation_deviation(), offline.moments.deviation);
  response.set_mean_empowerment(offline.mean_empowerment);
  response.set_mean_episode_steps((static_cast<float>(offline.empowerment.size()) /
                                   static_cast<float>(offline.episodes.size())) -
                                  1);
  response.set_env_steps(opened.buffer->stats().env_steps);
  AppendTo(response.mutable_sample_observations(), offline.sample.values);
  response.set_model_env(opened.model_env);
  return absl::OkStatus();
}

absl::Status ReplayHandler::AddChunks(const grpc::ServerContext& /*context*/,
                                      const v1::AddChunksRequest& request,
                                      v1::AddChunksResponse& response) {
  ASSIGN_OR_RETURN(const Opened opened, Current());
  if (const std::string& id = opened.buffer->offline().id;
      !request.data_id().empty() && request.data_id() != id) {
    return Invalid("it belongs to another run: it holds dataset ", id,
                   ", but the actor's learner has ", request.data_id());
  }
  ASSIGN_OR_RETURN(std::vector<Chunk> chunks, ChunksOf(request));
  const auto abandoned = opened.buffer->Add(std::move(chunks), absl::Now(), kPatience);
  // A failed disk ends replay. The actor keeps its steps for the next one.
  if (absl::IsDataLoss(abandoned.status()))
    return absl::UnavailableError(abandoned.status().message());
  RETURN_IF_ERROR(abandoned.status());
  AppendTo(response.mutable_abandoned_episode_ids(), *abandoned);
  return absl::OkStatus();
}

absl::Status ReplayHandler::Sample(const grpc::ServerContext& /*context*/, const Stream& stream) {
  ASSIGN_OR_RETURN(const Opened opened, Current());
  for (v1::SampleRequest request; stream.read(request);) {
    ASSIGN_OR_RETURN(const v1::SampleResponse response, AnswerSample(*opened.buffer, request));
    if (!stream.write(response)) break;
  }
  return absl::OkStatus();
}

}  // namespace empower
