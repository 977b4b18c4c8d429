#include "services/replay/service.h"

#include <absl/log/absl_log.h>
#include <absl/time/clock.h>

#include "lib/base/threads.h"
#include "services/replay/handler.h"
#include "services/rpc/host.h"
#include "services/rpc/remote_estimator.h"

namespace empower {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(100);

void Export(const ReplayBuffer::Stats& stats, Metrics& metrics) {
  const auto count = [&](const std::string& name, const std::string& help, int64_t total) {
    RaiseTo(metrics.Counter(name, help), static_cast<double>(total));
  };
  count("replay_env_steps_total", "Online steps received.", stats.env_steps);
  count("replay_repeated_chunks_total", "Chunks that had been stored before.",
        stats.repeated_chunks);
  count("replay_evicted_episodes_total", "Episodes removed for room.", stats.evicted_episodes);
  count("replay_dropped_episodes_total", "Episodes removed as unstable.", stats.dropped_episodes);
  metrics.Gauge("replay_online_episodes", "Online episodes held.")
      .Set(static_cast<double>(stats.episodes));
  metrics.Gauge("replay_online_bytes", "Size of the online episodes held.")
      .Set(static_cast<double>(stats.bytes));
  for (const auto& [who, waited] :
       {std::pair("actors", stats.actors_waited), std::pair("learner", stats.learner_waited)}) {
    RaiseTo(metrics.Counter("replay_pacing_wait_seconds_total", "Time spent held by pacing.",
                            {{"waiter", who}}),
            absl::ToDoubleSeconds(waited));
  }
}

absl::StatusOr<std::unique_ptr<ReplayBuffer>> OpenBuffer(const ReplayJob& job,
                                                         const Credentials& credentials,
                                                         const std::stop_token& stop) {
  const std::string known_id = Journal::DataIdOf(job.store);
  ASSIGN_OR_RETURN(Dataset dataset, job.read_data(known_id));
  ScoringModel model;
  if (!job.estimator.empty()) {
    ASSIGN_OR_RETURN(model, ConnectScorer(job.estimator, credentials, dataset,
                                          /*is_new=*/known_id.empty(), stop));
  }
  return ReplayBuffer::Open(job.settings, job.store, std::move(dataset), model, absl::Now(), stop);
}

}  // namespace

absl::Status ServeReplay(const Endpoints& endpoints, const ReplayJob& job,
                         const std::stop_token& stop) {
  Metrics metrics;
  metrics.WatchDisk(fs::absolute(job.store).parent_path());
  ReplayHandler handler(metrics);
  ASSIGN_OR_RETURN(const Credentials credentials,
                   Credentials::Load(endpoints.secrets, kQueryToken));
  ASSIGN_OR_RETURN(Host host, Host::Start(endpoints, handler, handler.calls(), kRunToken));
  TaskGroup tasks(stop);

  ASSIGN_OR_RETURN(const std::shared_ptr<ReplayBuffer> buffer,
                   OpenBuffer(job, credentials, tasks.stop()));
  handler.Open(buffer);
  host.SetReady();
  ABSL_LOG(INFO) << "serving " << buffer->offline().episodes.size() << " offline and "
                 << buffer->stats().episodes << " online episodes";

  const auto score = [&]() -> absl::Status {
    while (!tasks.stop().stop_requested()) RETURN_IF_ERROR(buffer->ScoreNext(kTick).status());
    return absl::OkStatus();
  };
  const auto tend = [&]() -> absl::Status {
    absl::Time last = absl::InfinitePast();
    do {
      const absl::Time now = absl::Now();
      if (now - std::exchange(last, now) > absl::Seconds(5)) buffer->Wake(now);
      RETURN_IF_ERROR(buffer->CloseIdle(now));
      Export(buffer->stats(), metrics);
    } while (SleepUnlessStopped(5 * kTick, tasks.stop()));
    return absl::OkStatus();
  };
  return tasks.RunUntilFirstEnds({score, tend});
}

}  // namespace empower
