#include "cli/run.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <malloc.h>

#include <iostream>
#include <optional>

#include "cli/inputs.h"
#include "cli/local_services.h"
#include "empower/v1/learner.grpc.pb.h"
#include "lib/base/json.h"
#include "lib/base/progress.h"
#include "lib/base/threads.h"
#include "lib/rpc/client.h"
#include "services/learner/run_folder.h"

namespace empower {
namespace {

absl::StatusOr<std::string> DatasetId(const World* world, const RunCommand& command,
                                      const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const Dataset dataset,
                   LoadDatasetFor(world, command.data, command.reading, stop));
  return dataset.Id();
}

// Returns the learner's address.
absl::StatusOr<std::string> StartServices(LocalServices& services, const RunCommand& command,
                                          const std::stop_token& stop) {
  const RunFlags& run = command.run;
  const DataOptions& reading = command.reading;
  const RunFolder folder(run.out);
  const std::string config = "--config=" + folder.settings().string();
  const std::string device = "--device=" + run.device;
  ASSIGN_OR_RETURN(
      const std::string estimator,
      services.Start(
          "estimator",
          {"estimator", "--model=" + command.model_path(), "--no-reload", device, config}, stop));
  ASSIGN_OR_RETURN(const std::string replay,
                   services.Start("replay",
                                  {"replay", "--data=" + command.data, "--estimator=" + estimator,
                                   "--store=" + folder.replay().string(), config, "--observations",
                                   reading.observations, "--actions", reading.actions,
                                   "--episode-ids", reading.episodes, "--jumps", reading.jumps},
                                  stop));
  ASSIGN_OR_RETURN(
      const std::string learner,
      services.Start("learner",
                     {"learner", "--env=" + run.env, "--out=" + run.out,
                      absl::StrCat("--seed=", run.seed), "--replay=" + replay, device, config},
                     stop));
  for (int64_t i = 1; i <= command.actors; ++i) {
    RETURN_IF_ERROR(services
                        .Start(absl::StrCat("actor-", i),
                               {"actor", "--replay=" + replay, "--learner=" + learner, config},
                               stop)
                        .status());
  }
  return learner;
}

// Shows the learner's progress until its summary appears.
absl::Status Watch(LocalServices& services, const std::string& address, const RunFolder& folder,
                   const std::stop_token& stop) {
  const Peer<v1::LearnerService> learner("the learner", address);
  std::optional<Progress> progress;
  std::cerr << "Scoring the dataset\n";
  while (SleepUnlessStopped(absl::Milliseconds(200), stop)) {
    // In this order: services end by themselves only after the summary is written.
    const absl::Status running = services.CheckRunning();
    if (fs::exists(folder.summary())) return absl::OkStatus();
    if (!running.ok()) {
      // Ctrl-C reaches the services as well, and one of them may act on it first.
      return SleepUnlessStopped(absl::Milliseconds(200), stop) ? running : CheckNotStopped(stop);
    }

    CallContext context(stop, absl::Seconds(1));
    v1::GetProgressResponse now;
    if (!learner.stub->GetProgress(&context, {}, &now).ok()) continue;
    if (!progress.has_value()) progress.emplace("learn", now.total_updates(), now.updates());
    std::string note = absl::StrCat(now.env_steps(), " steps");
    if (now.has_success()) absl::StrAppendFormat(&note, ", success %.2f", now.success());
    progress->Update(now.updates(), note);
  }
  return CheckNotStopped(stop);
}

absl::Status Learn(const RunCommand& command, const Settings& settings,
                   const std::stop_token& stop) {
  const RunFolder folder(command.run.out);
  if (command.draw_map) {
    ASSIGN_OR_RETURN(const Result drawn, command.Mapping().Run(stop));
    std::cerr << drawn.text;
  }
  RETURN_IF_ERROR(WriteFile(folder.settings(), settings.ToYaml()));
  fs::remove(folder.summary());
  malloc_trim(0);  // From here on this process only watches.

  const absl::Cleanup forget_addresses = [&] {
    std::error_code ignored;
    fs::remove(folder.services(), ignored);
  };
  LocalServices services(folder.logs());
  ASSIGN_OR_RETURN(const std::string learner, StartServices(services, command, stop));
  RETURN_IF_ERROR(WriteFile(folder.services(), services.DiscoveryJson()));
  return Watch(services, learner, folder, stop);
}

}  // namespace

void RunCommand::Declare(Flags& flags) {
  run.Declare(flags);
  flags.Required("--data", data, kDataHelp);
  DeclareReading(flags, reading);
  flags.Optional("--model", model, "A model from `empower train` (default: train one first)");
  DeclareLocal(flags);
}

void RunCommand::DeclareLocal(Flags& flags) {
  flags.Number("--actors", actors, 1, 256, "Actor processes");
  flags.Overwrite(overwrite);
}

TrainCommand RunCommand::Training() const {
  TrainCommand training;
  training.data = data;
  training.reading = reading;
  training.env = run.env;
  training.seed = run.seed;
  training.device = run.device;
  training.out = RunFolder(run.out).model();
  training.overwrite = overwrite;
  training.settings = run.settings;
  return training;
}

MapCommand RunCommand::Mapping() const {
  MapCommand map;
  map.model = model_path();
  map.data = data;
  map.observations = reading.observations;
  map.env = run.env;
  map.device = run.device;
  map.out = RunFolder(run.out).map();
  return map;
}

std::string RunCommand::model_path() const {
  return model.empty() ? RunFolder(run.out).model().string() : model;
}

absl::StatusOr<Result> RunCommand::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings settings, run.Resolve());
  ASSIGN_OR_RETURN(const RunJob job, run.Job(settings));
  // Inputs are checked before anything in the folder changes.
  ASSIGN_OR_RETURN(const std::string data_id, DatasetId(job.world, *this, stop));
  if (!model.empty()) RETURN_IF_ERROR(LoadModelFor(run.env, model, run.device).status());

  const RunFolder folder(run.out);
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(folder.identity()));
  if (overwrite) folder.Clear();
  RETURN_IF_ERROR(folder.Claim(job.Identity(data_id, "")));
  if (model.empty()) {
    ASSIGN_OR_RETURN(const Result trained, Training().Run(stop));
    std::cerr << trained.text;
  }
  ASSIGN_OR_RETURN(const PlacedModel placed, LoadModelFor(run.env, model_path(), run.device));
  RETURN_IF_ERROR(folder.Claim(job.Identity(data_id, placed.model.id())));

  ASSIGN_OR_RETURN(const bool finished, folder.IsFinished(job));
  if (!finished) RETURN_IF_ERROR(Learn(*this, settings, stop));
  ASSIGN_OR_RETURN(const RunSummary summary, folder.Summary());
  ASSIGN_OR_RETURN(const Json json, ReadJson(folder.summary()));
  return Result{.json = json.dump(),
                .text = absl::StrFormat("%s: success %.2f over %d episodes, after %d steps and %d "
                                        "updates\n",
                                        folder.report().string(), summary.success, summary.episodes,
                                        summary.env_steps, summary.updates)};
}

}  // namespace empower
