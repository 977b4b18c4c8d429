#include "services/learner/service.h"

#include "services/learner/batch_stream.h"
#include "services/learner/handler.h"
#include "services/rpc/host.h"

namespace empower {
namespace {

using Phase = LearnerHandler::Phase;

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
