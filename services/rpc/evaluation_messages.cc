#include "services/rpc/evaluation_messages.h"

#include "core/replay/chunk.h"

namespace empower {
namespace {

Path PathOf(const google::protobuf::RepeatedField<float>& values) {
  Path path;
  for (int i = 0; i + 1 < values.size(); i += 2)
    path.push_back({.x = values[i], .y = values[i + 1]});
  return path;
}

}  // namespace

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
