#include "services/learner/service.h"

#include "lib/rpc/host.h"
#include "lib/rpc/repeated.h"
#include "services/learner/handler.h"
#include "services/learner/run_folder.h"
#include "services/learner/training_loop.h"

namespace empower {

absl::Status ServeLearner(const Endpoints& endpoints, const RunJob& job, const std::string& replay,
                          const std::string& settings_yaml, const std::stop_token& stop) {
  const RunFolder folder(job.out);
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(folder.checkpoint()));
  Metrics metrics;
  Board board;
  LearnerHandler handler(board, job.seed);
  ASSIGN_OR_RETURN(
      Host host, Host::Start(endpoints, handler, v1::LearnerService::service_full_name(), metrics));

  const auto learn = [&]() -> absl::Status {
    BatchStream batches(replay, job, stop);
    ASSIGN_OR_RETURN(const v1::GetDataInfoResponse data, batches.Describe());
    RETURN_IF_ERROR(job.world->spec().CheckSizes("replay's dataset", data.observation_mean_size(),
                                                 data.action_size()));
    RETURN_IF_ERROR(folder.Claim(job.Identity(data.data_id(), data.model_id())));
    ASSIGN_OR_RETURN(const bool finished, folder.IsFinished(job));
    if (finished) return absl::OkStatus();
    RETURN_IF_ERROR(WriteFile(folder.settings(), settings_yaml));
    host.SetReady();
    const Moments moments{.mean = FromRepeated(data.observation_mean()),
                          .deviation = FromRepeated(data.observation_deviation())};
    return RunTrainingLoop(job, moments, batches, board, metrics, stop);
  };
  const absl::Status status = Catching(learn);
  board.phase = status.ok() ? Board::Phase::kFinished : Board::Phase::kStopping;
  return status;
}

}  // namespace empower
