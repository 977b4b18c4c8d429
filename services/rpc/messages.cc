#include "services/rpc/messages.h"

#include "services/rpc/repeated.h"

namespace empower {
namespace {

const google::protobuf::FieldDescriptor* BatchField(const std::string& name) {
  return v1::SampleResponse::descriptor()->FindFieldByName(name);
}

Path PathOf(const google::protobuf::RepeatedField<float>& values) {
  Path path;
  for (int i = 0; i + 1 < values.size(); i += 2)
    path.push_back({.x = values[i], .y = values[i + 1]});
  return path;
}

}  // namespace

v1::AddChunksRequest ToMessage(const std::vector<Chunk>& chunks, const std::string& data_id) {
  v1::AddChunksRequest request;
  request.set_data_id(data_id);
  for (const Chunk& chunk : chunks) {
    v1::Chunk& message = *request.add_chunks();
    message.set_episode_id(chunk.episode_id);
    message.set_offset(chunk.offset);
    message.set_ending(static_cast<v1::Ending>(chunk.ending));
    AppendTo(message.mutable_observations(), chunk.observations);
    AppendTo(message.mutable_actions(), chunk.actions);
    AppendTo(message.mutable_intents(), chunk.intents);
  }
  return request;
}

absl::StatusOr<std::vector<Chunk>> FromMessage(const v1::AddChunksRequest& message) {
  std::vector<Chunk> chunks;
  for (const v1::Chunk& chunk : message.chunks()) {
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

v1::GetDataInfoResponse ToMessage(const DataInfo& info) {
  v1::GetDataInfoResponse message;
  message.set_data_id(info.data_id);
  message.set_model_id(info.model_id);
  message.set_model_env(info.model_env);
  message.set_action_size(static_cast<int32_t>(info.action_size));
  AppendTo(message.mutable_observation_mean(), info.observations.mean);
  AppendTo(message.mutable_observation_deviation(), info.observations.deviation);
  AppendTo(message.mutable_sample_observations(), info.sample_observations.values);
  message.set_mean_empowerment(info.mean_empowerment);
  message.set_mean_episode_steps(info.mean_episode_steps);
  message.set_env_steps(info.env_steps);
  return message;
}

DataInfo FromMessage(const v1::GetDataInfoResponse& message) {
  return {.data_id = message.data_id(),
          .model_id = message.model_id(),
          .model_env = message.model_env(),
          .action_size = message.action_size(),
          .observations = {.mean = FromRepeated(message.observation_mean()),
                           .deviation = FromRepeated(message.observation_deviation())},
          .sample_observations = {.columns = message.observation_mean_size(),
                                  .values = FromRepeated(message.sample_observations())},
          .mean_empowerment = message.mean_empowerment(),
          .mean_episode_steps = message.mean_episode_steps(),
          .env_steps = message.env_steps()};
}

v1::SampleRequest ToMessage(const BatchPlan& plan) {
  v1::SampleRequest message;
  message.set_rows(static_cast<int32_t>(plan.rows));
  message.set_online_rows(static_cast<int32_t>(plan.online_rows));
  AppendTo(message.mutable_goal_columns(), plan.goal_columns);
  AppendTo(message.mutable_goal_discounts(), plan.goal_discounts);
  message.set_seed(plan.seed);
  message.set_bonus_form(static_cast<v1::BonusForm>(plan.bonus_form));
  message.set_bonus_source(static_cast<v1::BonusSource>(plan.bonus_source));
  message.set_bonus_steps(static_cast<int32_t>(plan.bonus_steps));
  message.set_span(static_cast<int32_t>(plan.span));
  message.set_intent_size(static_cast<int32_t>(plan.intent_size));
  message.set_min_env_steps(plan.min_env_steps);
  message.set_max_env_steps(plan.max_env_steps);
  return message;
}

absl::StatusOr<BatchPlan> FromMessage(const v1::SampleRequest& message) {
  if (!v1::BonusForm_IsValid(message.bonus_form()) ||
      !v1::BonusSource_IsValid(message.bonus_source())) {
    return Invalid("unknown bonus_form or bonus_source");
  }
  return BatchPlan{.rows = message.rows(),
                   .online_rows = message.online_rows(),
                   .goal_columns = FromRepeated(message.goal_columns()),
                   .goal_discounts = FromRepeated(message.goal_discounts()),
                   .seed = message.seed(),
                   .bonus_form = static_cast<BonusForm>(message.bonus_form()),
                   .bonus_source = static_cast<BonusSource>(message.bonus_source()),
                   .bonus_steps = message.bonus_steps(),
                   .span = message.span(),
                   .intent_size = message.intent_size(),
                   .min_env_steps = message.min_env_steps(),
                   .max_env_steps = message.max_env_steps()};
}

v1::SampleResponse ToMessage(const Batch& batch) {
  v1::SampleResponse message;
  message.set_offline_rows(static_cast<int32_t>(batch.offline_rows));
  message.set_env_steps(batch.env_steps);
  for (const auto& [name, rows] : batch.fields)
    v1::SampleResponse::GetReflection()
        ->GetMutableRepeatedFieldRef<float>(&message, BatchField(name))
        .CopyFrom(rows.values);
  return message;
}

absl::StatusOr<Batch> FromMessage(const v1::SampleResponse& message, int64_t rows,
                                  const std::map<std::string, int64_t>& widths) {
  Batch batch{.offline_rows = message.offline_rows(), .env_steps = message.env_steps()};
  for (const auto& [name, width] : widths) {
    const auto field =
        v1::SampleResponse::GetReflection()->GetRepeatedFieldRef<float>(message, BatchField(name));
    if (field.size() != rows * width)
      return Invalid("a batch has ", field.size(), " values of ", name, ", not ", rows * width);
    Matrix& values =
        batch.fields[name] = {.columns = width, .values = std::vector<float>(field.size())};
    for (int i = 0; i < field.size(); ++i) values.values[i] = field.Get(i);
  }
  return batch;
}

v1::EvaluateRequest ToMessage(const Evaluation& evaluation) {
  const auto append = [](google::protobuf::RepeatedField<float>* field, Point point) {
    field->Add(static_cast<float>(point.x));
    field->Add(static_cast<float>(point.y));
  };
  v1::EvaluateRequest request;
  for (const EvaluatedEpisode& episode : evaluation.episodes) {
    v1::EvaluatedEpisode& message = *request.add_episodes();
    message.set_success(episode.success);
    message.set_steps(static_cast<int32_t>(episode.steps));
    append(message.mutable_goal(), episode.goal);
    for (const Point point : episode.path) append(message.mutable_path(), point);
  }
  return request;
}

absl::StatusOr<Evaluation> FromMessage(const v1::EvaluateRequest& message, int64_t episodes) {
  if (message.episodes_size() != episodes) return Invalid("expected ", episodes, " episodes");
  Evaluation evaluation;
  for (const v1::EvaluatedEpisode& episode : message.episodes()) {
    if (episode.goal_size() != 2 || !AreBounded(episode.goal()) || !AreBounded(episode.path()))
      return Invalid("each episode needs a goal and finite positions");
    evaluation.episodes.push_back({.success = episode.success(),
                                   .steps = episode.steps(),
                                   .goal = PathOf(episode.goal()).front(),
                                   .path = PathOf(episode.path())});
  }
  return evaluation;
}

}  // namespace empower
