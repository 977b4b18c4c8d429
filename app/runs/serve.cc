#include "app/runs/serve.h"

#include <absl/log/globals.h>

#include <iostream>

#include "app/inputs.h"
#include "app/runs/learning.h"
#include "lib/base/json.h"
#include "services/actor/service.h"
#include "services/estimator/service.h"
#include "services/learner/service.h"
#include "services/replay/service.h"

namespace empower {

absl::StatusOr<Result> ServeRequest::Run(const std::stop_token& stop) const {
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfo);
  Endpoints where = endpoints;
  where.on_listening = [](const Endpoints& bound) {
    std::cout << Json{{"grpc", bound.grpc}, {"metrics", bound.metrics}} << '\n' << std::flush;
  };
  absl::Status status = Serve(where, stop);
  if (!status.ok() && (is_job() || !absl::IsCancelled(status))) return status;
  return Result();
}

absl::Status ServeEstimatorRequest::Serve(const Endpoints& where,
                                          const std::stop_token& stop) const {
  if (training.data.empty() && training.out.empty()) return Invalid("give --model, --data or both");
  const bool writes = !training.data.empty() && !training.out.empty();
  if (train_only && !writes) return Invalid("--train-only needs --data and --model");
  const auto source = [&](const TrainingObserver& observer) {
    return training.data.empty() ? Model::Load(training.out, training.device)
                                 : training.Train(observer, stop);
  };
  ASSIGN_OR_RETURN(const Settings resolved, training.settings.Resolve());
  return ServeEstimator(where,
                        {.first_model = source,
                         .watched = no_reload ? "" : training.out,
                         .folder = writes ? fs::absolute(training.out).parent_path() : "",
                         .train_only = train_only,
                         .device = training.device,
                         .queue = resolved.queue},
                        stop);
}

absl::Status ServeReplayRequest::Serve(const Endpoints& where, const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve());
  const auto read_data = [&](const std::string& known_id) -> absl::StatusOr<Dataset> {
    ASSIGN_OR_RETURN(Dataset dataset, LoadDatasetFor(nullptr, data, reading, known_id, stop));
    RETURN_IF_ERROR(Within(NameOf(data), dataset.CheckUnitActions()));
    return dataset;
  };
  return ServeReplay(where,
                     {.settings = resolved.replay,
                      .read_data = read_data,
                      .store = store,
                      .estimator = no_scores ? "" : estimator},
                     stop);
}

absl::Status ServeLearnerRequest::Serve(const Endpoints& where, const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings resolved, run.Resolve());
  ASSIGN_OR_RETURN(const Settings shared, run.settings.Resolve());
  if (ValuesOf(shared.actor) != ValuesOf(resolved.actor)) {
    return Invalid("the learner cannot pass --method ", run.method,
                   " on to actors; give them actor.skill_share and the like with --set");
  }
  ASSIGN_OR_RETURN(const RunJob job, run.Job(resolved));
  const RunFolder folder(run.out);
  ASSIGN_OR_RETURN(const OutputLock lock, folder.LockLearner());
  const Learn learn = std::bind_front(LearnInFolder, folder, job, resolved.ToYaml());
  return ServeLearner(where, job, replay, run.out, learn, stop);
}

absl::Status ServeActorRequest::Serve(const Endpoints& where, const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve());
  return ServeActor(
      where,
      {.settings = resolved.actor, .replay = replay, .learner = learner, .estimator = estimator},
      stop);
}

}  // namespace empower
