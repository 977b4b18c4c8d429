#include "services/learner/service.h"

#include <algorithm>

#include "lib/rpc/host.h"
#include "lib/rpc/repeated.h"
#include "services/learner/handler.h"
#include "services/learner/run_folder.h"
#include "services/learner/training_loop.h"

namespace empower {
namespace {

void Export(const Board& board, Metrics& metrics) {
  const auto standing = board.standing.Get();
  if (standing == nullptr) return;
  metrics.Gauge("learner_running", "1 from the start of the run until it is finished.")
      .Set(board.phase == Board::Phase::kFinished ? 0 : 1);
  metrics.Gauge("learner_progress_ratio", "Share of the run's updates that are done.")
      .Set(static_cast<double>(standing->updates) / static_cast<double>(standing->total_updates));
  if (const auto success = standing->success) {
    metrics.Gauge("learner_success_ratio", "Success in the newest evaluation.").Set(*success);
  }
}

absl::Status CheckIsFrom(const WorldSpec& world, const v1::GetDataInfoResponse& data) {
  // A user's file may have another path on the estimator's machine.
  if (std::ranges::contains(WorldNames(), data.model_env()) && data.model_env() != world.name)
    return Invalid("replay's estimator was trained for ", data.model_env(), ", not ", world.name);
  return world.CheckOnFloor(
      "replay's dataset",
      {.columns = world.observation_size, .values = FromRepeated(data.sample_observations())});
}

v1::RunSetting SettingOf(const WorldSpec& world, const v1::GetDataInfoResponse& data) {
  v1::RunSetting setting;
  setting.set_data_id(data.data_id());
  setting.set_world_files(world.Fingerprint());
  const Box& floor = world.plan.bounds;
  for (const double edge : {floor.low.x, floor.low.y, floor.high.x, floor.high.y})
    setting.add_bounds(static_cast<float>(edge));
  return setting;
}

}  // namespace

absl::Status ServeLearner(const Endpoints& endpoints, const RunJob& job, const std::string& replay,
                          const std::string& settings_yaml, const std::stop_token& stop) {
  const RunFolder folder(job.out);
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(folder.checkpoint().path()));
  Metrics metrics;
  metrics.WatchDisk(job.out);
  Board board;
  metrics.OnScrape([&] { Export(board, metrics); });
  LearnerHandler handler(board, job.seed, metrics);
  ASSIGN_OR_RETURN(const Credentials credentials, Credentials::Load(endpoints.secrets, kRunToken));
  ASSIGN_OR_RETURN(Host host, Host::Start(endpoints, handler, kRunToken, metrics));

  const auto learn = [&]() -> absl::Status {
    BatchStream batches(replay, credentials, job, stop);
    ASSIGN_OR_RETURN(const v1::GetDataInfoResponse data, batches.Describe());
    const WorldSpec& world = job.world->spec();
    RETURN_IF_ERROR(
        world.CheckSizes("replay's dataset", data.observation_mean_size(), data.action_size()));
    if (!folder.checkpoint().Exists()) RETURN_IF_ERROR(CheckIsFrom(world, data));
    board.setting.Set(SettingOf(world, data));
    RETURN_IF_ERROR(folder.Claim(job.Identity(data.data_id(), data.model_id())));
    ASSIGN_OR_RETURN(const bool finished, folder.IsFinished(job));
    host.SetReady();
    if (!finished) {
      folder.RemoveLeftovers();
      RETURN_IF_ERROR(WriteFile(folder.settings(), settings_yaml));
      const Moments moments{.mean = FromRepeated(data.observation_mean()),
                            .deviation = FromRepeated(data.observation_deviation())};
      RETURN_IF_ERROR(RunTrainingLoop(job.ForEpisodesOf(data.mean_episode_steps()), moments,
                                      batches, board, metrics, stop));
    }
    ASSIGN_OR_RETURN(const RunSummary summary, folder.Summary());
    board.standing.Set({.updates = summary.updates,
                        .total_updates = summary.updates,
                        .env_steps = summary.env_steps,
                        .success = summary.success});
    return absl::OkStatus();
  };
  const absl::Status status = Catching(learn);
  board.phase = status.ok() ? Board::Phase::kFinished : Board::Phase::kStopping;
  return host.Linger(status, stop);
}

}  // namespace empower
