#include "services/learner/service.h"

#include <atomic>
#include <cstdint>

#include "core/run/learner_outputs.h"
#include "empower/v1/learner.grpc.pb.h"
#include "lib/base/random.h"
#include "services/learner/batch_stream.h"
#include "services/rpc/calls.h"
#include "services/rpc/host.h"
#include "services/rpc/messages.h"

namespace empower {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(100);

enum class Phase : uint8_t { kRunning, kFinished, kStopping };

void Export(const LearnerOutputs& outputs, Phase phase, Metrics& metrics) {
  const auto progress = outputs.progress.Get();
  if (progress == nullptr) return;
  RaiseTo(metrics.Counter("learner_updates_total", "Updates done."),
          static_cast<double>(outputs.updates));
  if (const auto means = outputs.diagnostics.Get()) {
    for (const auto& [name, value] : *means)
      metrics.Gauge("learner_" + name, "Mean over recent updates.").Set(value);
  }
  metrics.Gauge("learner_running", "1 from the start of the run until it is finished.")
      .Set(phase == Phase::kFinished ? 0 : 1);
  metrics.Gauge("learner_progress_ratio", "Share of the run's updates that are done.")
      .Set(static_cast<double>(progress->updates) / static_cast<double>(progress->total_updates));
  if (const auto success = progress->success) {
    metrics.Gauge("learner_success_ratio", "Success in the newest evaluation.").Set(*success);
  }
}

v1::RunSetting SettingOf(const WorldSpec& world, const DataInfo& data) {
  v1::RunSetting setting;
  setting.set_data_id(data.data_id);
  setting.set_world_files(world.Fingerprint());
  const Box& floor = world.plan.bounds;
  for (const double edge : {floor.low.x, floor.low.y, floor.high.x, floor.high.y})
    setting.add_bounds(static_cast<float>(edge));
  return setting;
}

class LearnerHandler final : public v1::LearnerService::Service {
 public:
  LearnerHandler(LearnerOutputs& outputs, uint64_t seed, Metrics& metrics)
      : calls_(v1::LearnerService::service_full_name(), metrics), outputs_(outputs), seed_(seed) {}

  grpc::Status WatchPolicy(grpc::ServerContext* context, const v1::WatchPolicyRequest* /*request*/,
                           grpc::ServerWriter<v1::WatchPolicyResponse>* stream) override {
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

  grpc::Status Evaluate(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::EvaluateResponse, v1::EvaluateRequest>* stream) override {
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

  grpc::Status GetProgress(grpc::ServerContext* /*context*/,
                           const v1::GetProgressRequest* /*request*/,
                           v1::GetProgressResponse* response) override {
    return calls_.Unary("GetProgress", [&]() -> absl::Status {
      const auto progress = outputs_.progress.Get();
      if (progress == nullptr) return absl::UnavailableError("the run has not started");
      response->set_updates(progress->updates);
      response->set_total_updates(progress->total_updates);
      response->set_env_steps(progress->env_steps);
      if (const auto success = progress->success)
        response->set_success(static_cast<float>(*success));
      return absl::OkStatus();
    });
  }

  const Calls& calls() const { return calls_; }

  std::atomic<Phase> phase = Phase::kRunning;
  Latest<v1::RunSetting> setting;  // To be set before the first policy.

 private:
  bool IsLive(const grpc::ServerContext& context) const {
    return phase == Phase::kRunning && !context.IsCancelled();
  }
  absl::Status EndOfStream() const {
    if (phase == Phase::kFinished) return absl::OkStatus();
    return absl::UnavailableError("the learner is stopping");
  }

  Calls calls_;
  LearnerOutputs& outputs_;
  uint64_t seed_;
  std::atomic<int64_t> watchers_ = 0;
};

}  // namespace

absl::Status ServeLearner(const Endpoints& endpoints, const RunJob& job, const std::string& replay,
                          const fs::path& folder, const Learn& learn, const std::stop_token& stop) {
  Metrics metrics;
  metrics.WatchDisk(folder);
  LearnerOutputs outputs;
  LearnerHandler handler(outputs, job.seed, metrics);
  metrics.OnScrape([&] { Export(outputs, handler.phase, metrics); });
  ASSIGN_OR_RETURN(const Credentials credentials, Credentials::Load(endpoints.secrets, kRunToken));
  ASSIGN_OR_RETURN(Host host, Host::Start(endpoints, handler, handler.calls(), kRunToken));

  const absl::Status status = Catching([&]() -> absl::Status {
    BatchStream batches(replay, credentials, job, metrics, stop);
    ASSIGN_OR_RETURN(const DataInfo data, batches.Describe());
    handler.setting.Set(SettingOf(job.world->spec(), data));
    return learn({.data = data,
                  .batches = batches,
                  .outputs = outputs,
                  .stop = stop,
                  .max_policy_bytes = kMaxPayloadBytes,
                  .on_ready = [&] { host.SetReady(); }});
  });
  handler.phase = status.ok() ? Phase::kFinished : Phase::kStopping;
  return host.Linger(status, stop);
}

}  // namespace empower
