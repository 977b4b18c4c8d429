#include "services/estimator/service.h"

#include <absl/log/absl_log.h>
#include <sys/stat.h>

#include <array>

#include "lib/base/threads.h"
#include "services/estimator/handler.h"
#include "services/rpc/host.h"

namespace empower {
namespace {

// Differs after any write to the file, or if another takes its place. Zeros if there is none.
std::array<int64_t, 4> Stamp(const fs::path& path) {
  struct stat info{};
  stat(path.c_str(), &info);
  return {static_cast<int64_t>(info.st_ino), info.st_size, info.st_ctim.tv_sec,
          info.st_ctim.tv_nsec};
}

// Callers go on sending the states that they sent before, so those must still fit. `served` is the
// first model's info, and gains the names and the environment of the first that has them.
absl::StatusOr<Model> LoadSuccessor(const EstimatorJob& job, ModelInfo& served) {
  ASSIGN_OR_RETURN(Model model, Model::Load(job.watched, job.device));
  const ModelInfo& info = model.info();
  const auto conflict = [](const auto& a, const auto& b) {
    return !a.empty() && !b.empty() && a != b;
  };
  if (info.observation_size != served.observation_size || info.action_size != served.action_size ||
      info.action_names != served.action_names ||
      conflict(info.observation_names, served.observation_names)) {
    return Refused(job.watched.string(), " takes other columns; restart to serve it");
  }
  if (conflict(info.env, served.env))
    return Refused(job.watched.string(), " is for ", info.env, "; restart to serve it");
  if (served.observation_names.empty()) served.observation_names = info.observation_names;
  if (served.env.empty()) served.env = info.env;
  return model;
}

void Export(const TrainingReport& report, Metrics& metrics) {
  metrics.Gauge("estimator_empowerment_deviation_nats", "Standard deviation of Ê over the data.")
      .Set(report.empowerment_deviation);
  metrics.Gauge("estimator_value_loss", "Temporal-difference loss of a recent update.")
      .Set(report.value_loss);
  metrics.Gauge("estimator_policy_loss", "L_π of a recent update.").Set(report.policy_loss);
  metrics.Gauge("estimator_cloning_weight", "α in a recent update.").Set(report.cloning_weight);
}

}  // namespace

absl::Status ServeEstimator(const Endpoints& endpoints, const EstimatorJob& job,
                            const std::stop_token& stop) {
  Metrics metrics;
  auto& updates = metrics.Gauge("estimator_updates", "Updates that the model has had.");
  auto& mean = metrics.Gauge("estimator_mean_empowerment_nats", "Mean Ê over the training data.");
  auto& trusted = metrics.Gauge("estimator_trusted", "1 if the served model's verdict is good.");
  auto& refused =
      metrics.Counter("estimator_refused_models_total", "New files that were not served.");
  Latest<Model> models;
  EstimatorHandler handler(models, job.queue, metrics);
  ASSIGN_OR_RETURN(Host host, Host::Start(endpoints, handler, handler.calls(), kQueryToken));
  if (!job.folder.empty()) metrics.WatchDisk(job.folder);
  const auto serve = [&](const Model& model) {
    updates.Set(static_cast<double>(model.info().updates_done));
    mean.Set(model.info().mean_empowerment);
    const std::string problems = model.info().verdict.Problems();
    trusted.Set(problems.empty() ? 1 : 0);
    if (!problems.empty())
      ABSL_LOG(WARNING) << "do not trust model " << model.id() << ". " << problems;
    models.Set(model);
    host.SetReady();
    ABSL_LOG(INFO) << "serving model " << model.id();
  };

  auto stamp = Stamp(job.watched);
  const absl::StatusOr<Model> first = job.first_model([&](const TrainingReport& report) {
    updates.Set(static_cast<double>(report.updates));
    mean.Set(report.mean_empowerment);
    Export(report, metrics);
  });
  if (!first.ok() || job.train_only) return host.Linger(first.status(), stop);
  serve(*first);
  ModelInfo served = first->info();

  while (SleepUnlessStopped(absl::Milliseconds(250), stop)) {
    if (const auto now = Stamp(job.watched); std::exchange(stamp, now) == now) continue;
    const absl::Status status = Catching([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const Model successor, LoadSuccessor(job, served));
      if (successor.id() != models.Get()->id()) serve(successor);
      return absl::OkStatus();
    });
    if (status.ok()) continue;
    refused.Increment();
    ABSL_LOG(WARNING) << "keeping model " << models.Get()->id() << ": " << status.message();
  }
  return absl::OkStatus();
}

}  // namespace empower
