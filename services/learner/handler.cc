#include "services/learner/handler.h"

#include "lib/base/random.h"
#include "services/rpc/evaluation_messages.h"

namespace empower {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(100);

}  // namespace

bool LearnerHandler::IsLive(const grpc::ServerContext& context) const {
  return phase == Phase::kRunning && !context.IsCancelled();
}

absl::Status LearnerHandler::EndOfStream() const {
  if (phase == Phase::kFinished) return absl::OkStatus();
  return absl::UnavailableError("the learner is stopping");
}

grpc::Status LearnerHandler::WatchPolicy(grpc::ServerContext* context,
                                         const v1::WatchPolicyRequest* /*request*/,
                                         grpc::ServerWriter<v1::WatchPolicyResponse>* stream) {
  return calls_.Streaming("WatchPolicy", *context, [&] {
    v1::WatchPolicyResponse response;
    std::shared_ptr<const PublishedPolicy> sent;
    while (IsLive(*context)) {
      const auto policy = outputs_.policy.Next(sent, kTick);
      if (policy == nullptr) continue;
      // The update count keeps a resumed run from replaying the episodes of its first start.
      if (sent == nullptr) response.set_seed(DeriveSeed(seed_, watchers_++, policy->updates));
      response.set_policy(policy->bytes);
      response.set_updates(policy->updates);
      *response.mutable_setting() = *setting.Get();
      if (!stream->Write(response)) break;
      sent = policy;
    }
    return EndOfStream();
  });
}

grpc::Status LearnerHandler::Evaluate(
    grpc::ServerContext* context,
    grpc::ServerReaderWriter<v1::EvaluateResponse, v1::EvaluateRequest>* stream) {
  return calls_.Streaming("Evaluate", *context, [&]() -> absl::Status {
    while (IsLive(*context)) {
      const std::optional<EvaluationJob> job = outputs_.evaluations.Take(kTick);
      if (!job.has_value()) continue;
      v1::EvaluateResponse order;
      order.set_policy(job->policy);
      order.set_episodes(static_cast<int32_t>(job->episodes));
      order.set_seed(job->seed);
      v1::EvaluateRequest answer;
      stream->Write(order);  // If that fails, so does the reading.
      const absl::StatusOr<bool> answered = calls_.Read(*context, *stream, answer);
      const absl::StatusOr<Evaluation> result = FromMessage(answer, job->episodes);
      outputs_.evaluations.Return(*job, result.ok() ? std::optional(*result) : std::nullopt);
      RETURN_IF_ERROR(answered.status());
      if (!*answered) break;
      RETURN_IF_ERROR(result.status());
    }
    return EndOfStream();
  });
}

grpc::Status LearnerHandler::GetProgress(grpc::ServerContext* /*context*/,
                                         const v1::GetProgressRequest* /*request*/,
                                         v1::GetProgressResponse* response) {
  return calls_.Unary("GetProgress", [&]() -> absl::Status {
    const auto progress = outputs_.progress.Get();
    if (progress == nullptr) return absl::UnavailableError("the run has not started");
    response->set_updates(progress->updates);
    response->set_total_updates(progress->total_updates);
    response->set_env_steps(progress->env_steps);
    if (const auto success = progress->success) response->set_success(static_cast<float>(*success));
    return absl::OkStatus();
  });
}

}  // namespace empower
