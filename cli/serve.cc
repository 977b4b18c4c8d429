#include "cli/serve.h"

#include <absl/log/globals.h>

#include <iostream>

#include "cli/inputs.h"
#include "lib/base/json.h"
#include "services/actor/service.h"
#include "services/estimator/service.h"
#include "services/learner/service.h"
#include "services/replay/service.h"

namespace empower {
namespace {

void DeclareLinger(Flags& flags, Endpoints& endpoints) {
  flags.Number("--linger", endpoints.linger_seconds, 0, 1'000'000'000,
               "Seconds to go on answering after training has finished or diverged");
}

}  // namespace

void ServeCommand::Declare(Flags& flags) {
  DeclareOwn(flags);
  flags.Optional("--listen", endpoints.grpc, "HOST:PORT for gRPC; port 0 picks a free one");
  flags.Optional("--metrics", endpoints.metrics, "HOST:PORT for Prometheus and for probes");
  flags.Optional("--secrets", endpoints.secrets,
                 "A folder from `empower secrets`; needed beyond loopback");
}

absl::StatusOr<Result> ServeCommand::Run(const std::stop_token& stop) const {
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfo);
  Endpoints where = endpoints;
  where.on_listening = [](const Endpoints& bound) {
    std::cout << Json{{"grpc", bound.grpc}, {"metrics", bound.metrics}} << '\n' << std::flush;
  };
  absl::Status status = Serve(where, stop);
  if (!status.ok() && (is_job() || !absl::IsCancelled(status))) return status;
  return Result();
}

void ServeEstimatorCommand::DeclareOwn(Flags& flags) {
  flags.Optional("--model", training.out, "The model to serve or, with --data, where to keep it");
  flags.Optional("--data", training.data, "A dataset to train on first");
  flags.Switch("--no-reload", no_reload, "Keep the first model even if its file changes");
  flags.Switch("--train-only", train_only, "Exit once --model is written, instead of serving it");
  DeclareLinger(flags, endpoints);
  training.DeclareTraining(flags);
}

absl::Status ServeEstimatorCommand::Serve(const Endpoints& where,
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

void ServeReplayCommand::DeclareOwn(Flags& flags) {
  flags.Required("--data", data, kDataHelp);
  DeclareReading(flags, reading);
  flags.Required("--store", store, "The SQLite file that keeps online episodes across restarts");
  flags.Optional("--estimator", estimator, "The estimator's address");
  settings.Declare(flags);
}

absl::Status ServeReplayCommand::Serve(const Endpoints& where, const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve());
  return ServeReplay(where,
                     {.settings = resolved.replay,
                      .data = data,
                      .reading = reading,
                      .store = store,
                      .estimator = estimator},
                     stop);
}

void ServeLearnerCommand::DeclareOwn(Flags& flags) {
  run.Declare(flags);
  DeclareLinger(flags, endpoints);
  flags.Optional("--replay", replay, "Replay's address");
}

absl::Status ServeLearnerCommand::Serve(const Endpoints& where, const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings resolved, run.Resolve());
  ASSIGN_OR_RETURN(const Settings shared, run.settings.Resolve());
  if (ValuesOf(shared.actor) != ValuesOf(resolved.actor)) {
    return Invalid("the learner cannot pass --method ", run.method,
                   " on to actors; give them actor.skill_share and the like with --set");
  }
  ASSIGN_OR_RETURN(const RunJob job, run.Job(resolved));
  return ServeLearner(where, job, replay, resolved.ToYaml(), stop);
}

void ServeActorCommand::DeclareOwn(Flags& flags) {
  flags.Optional("--replay", replay, "Replay's address");
  flags.Optional("--learner", learner, "The learner's address");
  flags.Optional("--estimator", estimator, "The estimator's address, for actor.skill_share");
  settings.Declare(flags);
}

absl::Status ServeActorCommand::Serve(const Endpoints& where, const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve());
  return ServeActor(
      where,
      {.settings = resolved.actor, .replay = replay, .learner = learner, .estimator = estimator},
      stop);
}

}  // namespace empower
