#include "services/learner/handler.h"

#include "lib/base/random.h"
#include "lib/data/chunk.h"

namespace empower {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(100);

Path PathOf(const google::protobuf::RepeatedField<float>& values) {
  Path path;
  for (int i = 0; i + 1 < values.size(); i += 2)
    path.push_back({.x = values[i], .y = values[i + 1]});
  return path;
}

// Nothing unless the message holds `episodes` episodes, each with one goal.
std::optional<Evaluation> EvaluationOf(const v1::EvaluateRequest& message, int64_t episodes) {
  if (message.episodes_size() != episodes) return std::nullopt;
  Evaluation evaluation;
  for (const v1::EvaluatedEpisode& episode : message.episodes()) {
    if (episode.goal_size() != 2 || !AreBounded(episode.goal()) || !AreBounded(episode.path()))
      return std::nullopt;
    evaluation.episodes.push_back({.success = episode.success(),
                                   .steps = episode.steps(),
                                   .goal = PathOf(episode.goal()).front(),
                                   .path = PathOf(episode.path())});
  }
  return evaluation;
}

}  // namespace

LearnerHandler::LearnerHandler(Board& board, uint64_t seed, Metrics& metrics)
    : Service("empower.v1.LearnerService", metrics), board_(board), seed_(seed) {
  Add("WatchPolicy", &LearnerHandler::WatchPolicy);
  Add("Evaluate", &LearnerHandler::Evaluate);
  Add("GetProgress", &LearnerHandler::GetProgress);
}

bool LearnerHandler::IsLive(const grpc::ServerContext& context) const {
  return board_.phase == Board::Phase::kRunning && !context.IsCancelled();
}

absl::Status LearnerHandler::EndOfStream() const {
  if (board_.phase == Board::Phase::kFinished) return absl::OkStatus();
  return absl::UnavailableError("the learner is stopping");
}

absl::Status LearnerHandler::WatchPolicy(const grpc::ServerContext& context, const Stream& stream) {
  v1::WatchPolicyResponse response;
  std::shared_ptr<const Board::PublishedPolicy> sent;
  while (IsLive(context)) {
    const auto policy = board_.policy.Next(sent, kTick);
    if (policy == nullptr) continue;
    // The update count keeps a resumed run from replaying the episodes of its first start.
    if (sent == nullptr) response.set_seed(DeriveSeed(seed_, watchers_++, policy->updates));
    response.set_policy(policy->bytes);
    response.set_updates(policy->updates);
    *response.mutable_setting() = *board_.setting.Get();
    if (!stream.write(response)) break;
    sent = policy;
  }
  return EndOfStream();
}

absl::Status LearnerHandler::Evaluate(const grpc::ServerContext& context, const Stream& stream) {
  while (IsLive(context)) {
    const std::optional<EvaluationJob> job = board_.evaluations.Take(kTick);
    if (!job.has_value()) continue;
    v1::EvaluateResponse order;
    order.set_policy(job->policy);
    order.set_episodes(static_cast<int32_t>(job->episodes));
    order.set_seed(job->seed);
    v1::EvaluateRequest answer;
    const bool answered = stream.write(order) && stream.read(answer);
    std::optional<Evaluation> result = EvaluationOf(answer, job->episodes);
    const bool valid = result.has_value();
    board_.evaluations.Return(*job, std::move(result));
    if (!answered) break;
    if (!valid)
      return Invalid("expected ", order.episodes(),
                     " episodes, each with a goal and finite positions");
  }
  return EndOfStream();
}

// NOLINTNEXTLINE(readability-make-member-function-const): Service::Add takes one kind of method.
absl::Status LearnerHandler::GetProgress(const grpc::ServerContext& /*context*/,
                                         const v1::GetProgressRequest& /*request*/,
                                         v1::GetProgressResponse& response) {
  const auto standing = board_.standing.Get();
  if (standing == nullptr) return absl::UnavailableError("the run has not started");
  response.set_updates(standing->updates);
  response.set_total_updates(standing->total_updates);
  response.set_env_steps(standing->env_steps);
  if (const auto success = standing->success) response.set_success(static_cast<float>(*success));
  return absl::OkStatus();
}

}  // namespace empower
