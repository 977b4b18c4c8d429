#include "app/runs/with_services.h"

#include <absl/cleanup/cleanup.h>
#include <malloc.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <optional>

#include "app/inputs.h"
#include "app/runs/run_folder.h"
#include "app/runs/supervisor.h"
#include "empower/v1/learner.grpc.pb.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

// Returns the learner's address.
absl::StatusOr<std::string> StartServices(Supervisor& services, const RunRequest& request,
                                          const Settings& settings, int64_t actors,
                                          const std::stop_token& stop) {
  const RunOptions& run = request.run;
  const RunFolder folder(run.out);
  const std::string config = "--config=" + folder.settings().string();
  const std::string device = "--device=" + run.device;
  std::string estimator;
  if (settings.UsesEstimator()) {
    ASSIGN_OR_RETURN(estimator, services.Start("estimator",
                                               {"estimator", "--model=" + request.model_path(),
                                                "--no-reload", device, config},
                                               stop));
  }
  const std::string scores =
      settings.learner.bonus.is_on() ? "--estimator=" + estimator : "--no-scores";
  std::vector<std::string> replaying = ReadingArguments(request.data, request.reading);
  replaying.insert(replaying.begin(),
                   {"replay", scores, "--store=" + folder.replay().string(), config});
  ASSIGN_OR_RETURN(const std::string replay, services.Start("replay", replaying, stop));
  ASSIGN_OR_RETURN(
      std::string learner,
      services.Start("learner",
                     {"learner", "--env=" + run.env, "--out=" + run.out,
                      absl::StrCat("--seed=", run.seed), "--replay=" + replay, device, config},
                     stop));
  std::vector<std::string> acting = {"actor", "--replay=" + replay, "--learner=" + learner, config};
  if (!estimator.empty()) acting.push_back("--estimator=" + estimator);
  for (int64_t i = 1; i <= actors; ++i)
    RETURN_IF_ERROR(services.Start(absl::StrCat("actor-", i), acting, stop).status());
  return learner;
}

// Keeps the services alive and shows the learner's progress until its summary appears.
absl::Status Watch(Supervisor& services, const Peer<v1::LearnerService>& learner,
                   const RunFolder& folder, const RunJob& job, const std::stop_token& stop) {
  std::optional<Progress> bar;
  int64_t furthest = 0;
  while (SleepUnlessStopped(absl::Milliseconds(200), stop)) {
    services.KillFrozen();
    // Ctrl-C reaches the services as well, and one of them may act on it first.
    const bool ended = services.AnyEnded();
    if (ended && !SleepUnlessStopped(absl::Milliseconds(200), stop)) break;
    // In this order: services end by themselves only after the summary is written.
    // A shorter run's summary stays until the learner has begun to extend it.
    const absl::StatusOr<RunSummary> summary = folder.Summary();
    if (summary.ok() && summary->updates == job.schedule().total_updates()) return absl::OkStatus();
    if (ended) RETURN_IF_ERROR(services.Revive(furthest, stop));

    CallContext context(stop, absl::Seconds(1));
    v1::GetProgressResponse now;
    if (!learner.stub->GetProgress(&context, {}, &now).ok()) continue;
    furthest = std::max(furthest, now.updates() + now.env_steps());
    LearnerProgress progress{.updates = now.updates(),
                             .total_updates = now.total_updates(),
                             .env_steps = now.env_steps()};
    if (now.has_success()) progress.success = now.success();
    progress.Show(bar);
  }
  return CheckNotStopped(stop);
}

}  // namespace

absl::Status LearnWithServices(const RunRequest& request, const RunJob& job,
                               const Settings& settings, const std::stop_token& stop) {
  const RunFolder folder(request.run.out);
  const WorldSpec& world = job.world->spec();
  RETURN_IF_ERROR(WriteFile(folder.settings(), settings.ToYaml()));
  malloc_trim(0);  // From here on this process only watches.

  const absl::Cleanup forget_addresses = [&] {
    std::error_code ignored;
    fs::remove(folder.services(), ignored);
  };
  Supervisor services(folder.logs(), folder.secrets());
  ASSIGN_OR_RETURN(const Credentials credentials, services.Secure());
  ASSIGN_OR_RETURN(
      const std::string learner,
      StartServices(services, request, settings, world.simulated ? request.actors : 0, stop));
  RETURN_IF_ERROR(WriteFile(folder.services(), services.DiscoveryJson()));
  if (!world.simulated)
    std::cerr << "Waiting for your program to join with empower.Actor.of_run("
              << std::quoted(request.run.out) << ")\n";
  if (settings.learner.bonus.is_on()) std::cerr << "Scoring the dataset\n";
  return Watch(services, {"the learner", learner, credentials}, folder, job, stop);
}

}  // namespace empower
