#include "cli/run.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <malloc.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <optional>

#include "cli/inputs.h"
#include "cli/local_services.h"
#include "empower/v1/learner.grpc.pb.h"
#include "lib/base/input_lock.h"
#include "lib/base/json.h"
#include "lib/base/progress.h"
#include "lib/base/threads.h"
#include "lib/rpc/client.h"
#include "services/learner/run_folder.h"
#include "services/replay/journal.h"

namespace empower {
namespace {

// The run's identity as far as it is known. It covers a model that the run trains, so that a change
// is refused before that model is replaced.
SettingValues IdentityOf(const RunCommand& command, const RunJob& job, const Settings& settings,
                         const std::string& data_id, const std::string& model_id) {
  SettingValues identity = job.Identity(data_id, model_id);
  if (command.model.empty()) identity.merge(ValuesOf(settings.estimator));
  identity.erase("estimator.threads");
  identity.erase("estimator.checkpoint_seconds");
  identity["replay.capacity_bytes"] = absl::StrCat(settings.replay.capacity_bytes);
  identity["actor.skill_share"] = absl::StrCat(settings.actor.skill_share);
  identity["actor.skill_steps"] = absl::StrCat(settings.actor.skill_steps);
  return identity;
}

// Makes the folder ready for the services, with its data and its model. Returns the folder's lock.
absl::StatusOr<OutputLock> Prepare(const RunCommand& command, const RunJob& job,
                                   const Settings& settings, const std::stop_token& stop) {
  const RunFolder folder(job.out);
  const std::string known_id = command.overwrite ? "" : Journal::DataIdOf(folder.replay());
  std::string data_id;
  std::string model_id;
  Matrix sample;
  const auto read_data = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Dataset data,
                     LoadDatasetFor(job.world, command.data, command.reading, known_id, stop));
    data_id = data.Id();
    sample = data.observations.Thinned(kSampleRows);
    return absl::OkStatus();
  };
  const auto read_model = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const PlacedModel placed,
                     LoadModelFor(command.run.env, command.model_path(), job.device));
    model_id = placed.model.id();
    if (command.overwrite || !RunFolder(job.out).HasStarted())
      return CheckKnows(placed.model, command.model_path(), sample);
    WarnIfUntrusted(placed.model, command.model_path());  // A new run's map does that.
    return absl::OkStatus();
  };
  const auto claim = [&] {
    return folder.Claim(IdentityOf(command, job, settings, data_id, model_id));
  };

  // Making a task fetches what its simulator needs, once for all actors. Where there is no
  // simulator, it refuses the settings that a user's own actor would ignore.
  if (job.world->spec().simulated || job.run.task != "paper" || settings.actor.skill_share > 0) {
    RETURN_IF_ERROR(job.world->NewTask(job.run.task).status());
  }
  // What exists already is checked before anything in the folder changes.
  if (command.make_data == nullptr) RETURN_IF_ERROR(read_data());
  if (!command.model.empty()) RETURN_IF_ERROR(read_model());
  ASSIGN_OR_RETURN(OutputLock lock, OutputLock::Take(folder.identity()));
  RETURN_IF_ERROR(
      folder.CheckOwns({folder.services(), folder.secrets(), folder.map(), folder.skills()}));
  if (command.model.empty()) RETURN_IF_ERROR(folder.CheckOwns({folder.model()}));
  if (command.overwrite) RETURN_IF_ERROR(folder.Clear());
  RETURN_IF_ERROR(claim());
  fs::remove(folder.services());  // A killed run leaves it.
  if (command.make_data != nullptr) {
    RETURN_IF_ERROR(command.make_data());
    RETURN_IF_ERROR(read_data());
  }
  if (command.model.empty()) {
    RETURN_IF_ERROR(RunStage(command.Training(), stop));
    RETURN_IF_ERROR(read_model());
  }
  RETURN_IF_ERROR(claim());
  return lock;
}

// Returns the learner's address.
absl::StatusOr<std::string> StartServices(LocalServices& services, const RunCommand& command,
                                          const std::stop_token& stop) {
  const RunFlags& run = command.run;
  const RunFolder folder(run.out);
  const std::string config = "--config=" + folder.settings().string();
  const std::string device = "--device=" + run.device;
  ASSIGN_OR_RETURN(
      const std::string estimator,
      services.Start(
          "estimator",
          {"estimator", "--model=" + command.model_path(), "--no-reload", device, config}, stop));
  std::vector<std::string> replaying = ReadingArguments(command.reading);
  replaying.insert(replaying.begin(),
                   {"replay", "--data=" + command.data, "--estimator=" + estimator,
                    "--store=" + folder.replay().string(), config});
  ASSIGN_OR_RETURN(const std::string replay, services.Start("replay", replaying, stop));
  ASSIGN_OR_RETURN(
      std::string learner,
      services.Start("learner",
                     {"learner", "--env=" + run.env, "--out=" + run.out,
                      absl::StrCat("--seed=", run.seed), "--replay=" + replay, device, config},
                     stop));
  for (int64_t i = 1; i <= command.actors; ++i) {
    RETURN_IF_ERROR(services
                        .Start(absl::StrCat("actor-", i),
                               {"actor", "--replay=" + replay, "--learner=" + learner,
                                "--estimator=" + estimator, config},
                               stop)
                        .status());
  }
  return learner;
}

// Keeps the services alive and shows the learner's progress until its summary appears.
absl::Status Watch(LocalServices& services, const Peer<v1::LearnerService>& learner,
                   const RunJob& job, const std::stop_token& stop) {
  const RunFolder folder(job.out);
  std::optional<Progress> progress;
  int64_t furthest = 0;
  std::cerr << "Scoring the dataset\n";
  while (SleepUnlessStopped(absl::Milliseconds(200), stop)) {
    services.KillFrozen();
    // Ctrl-C reaches the services as well, and one of them may act on it first.
    const bool ended = services.AnyEnded();
    if (ended && !SleepUnlessStopped(absl::Milliseconds(200), stop)) break;
    // In this order: services end by themselves only after the summary is written.
    // A shorter run's summary stays until the learner has begun to extend it.
    if (folder.Summary().value_or(RunSummary{.updates = -1}).updates ==
        job.schedule().total_updates())
      return absl::OkStatus();
    if (ended) RETURN_IF_ERROR(services.Revive(furthest, stop));

    CallContext context(stop, absl::Seconds(1));
    v1::GetProgressResponse now;
    if (!learner.stub->GetProgress(&context, {}, &now).ok()) continue;
    furthest = std::max(furthest, now.updates() + now.env_steps());
    if (!progress.has_value()) progress.emplace("learn", now.total_updates(), now.updates());
    std::string note = absl::StrCat(now.env_steps(), " steps");
    if (now.has_success()) absl::StrAppendFormat(&note, ", success %.2f", now.success());
    progress->Update(now.updates(), note);
  }
  return CheckNotStopped(stop);
}

absl::StatusOr<bool> IsFinished(const RunFolder& folder, const RunJob& job) {
  ASSIGN_OR_RETURN(const OutputLock no_learner, OutputLock::Take(folder.checkpoint().path()));
  return folder.IsFinished(job);
}

absl::Status Learn(RunCommand command, const RunJob& job, const Settings& settings,
                   const std::stop_token& stop) {
  const RunFolder folder(job.out);
  const WorldSpec& world = job.world->spec();
  ASSIGN_OR_RETURN(const Descriptor model, LockInput(command.model_path()));
  if (!folder.HasStarted()) {
    RETURN_IF_ERROR(RunStage(command.Mapping(), stop));
    if (command.after_map != nullptr) RETURN_IF_ERROR(command.after_map());
  }
  RETURN_IF_ERROR(WriteFile(folder.settings(), settings.ToYaml()));
  malloc_trim(0);  // From here on this process only watches.

  const absl::Cleanup forget_addresses = [&] {
    std::error_code ignored;
    fs::remove(folder.services(), ignored);
  };
  if (!world.simulated) command.actors = 0;
  LocalServices services(folder.logs(), folder.secrets());
  ASSIGN_OR_RETURN(const Credentials credentials, services.Secure());
  ASSIGN_OR_RETURN(const std::string learner, StartServices(services, command, stop));
  RETURN_IF_ERROR(WriteFile(folder.services(), services.DiscoveryJson()));
  if (!world.simulated)
    std::cerr << "Waiting for your program to join with empower.Actor.of_run("
              << std::quoted(command.run.out) << ")\n";
  return Watch(services, {"the learner", learner, credentials}, job, stop);
}

}  // namespace

void RunCommand::Declare(Flags& flags) {
  run.Declare(flags);
  DeclareInputs(flags);
}

void RunCommand::DeclareInputs(Flags& flags) {
  flags.Required("--data", data, kDataHelp);
  DeclareReading(flags, reading);
  flags.Optional("--model", model, "A model from `empower train` (default: train one first)");
  DeclareLocal(flags);
}

void RunCommand::DeclareLocal(Flags& flags) {
  flags.Number("--actors", actors, 1, 256, "Actor processes");
  flags.Overwrite(overwrite);
}

std::string RunCommand::model_path() const {
  return model.empty() ? RunFolder(run.out).model().string() : model;
}

TrainCommand RunCommand::Training() const {
  TrainCommand training;
  training.data = data;
  training.reading = reading;
  training.env = run.env;
  training.seed = run.seed;
  training.device = run.device;
  training.out = model_path();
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

absl::StatusOr<Result> RunCommand::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings settings, run.Resolve(overwrite));
  ASSIGN_OR_RETURN(const RunJob job, run.Job(settings));
  ASSIGN_OR_RETURN(const OutputLock lock, Prepare(*this, job, settings, stop));
  const RunFolder folder(run.out);
  ASSIGN_OR_RETURN(const bool finished, IsFinished(folder, job));
  if (!finished) RETURN_IF_ERROR(Learn(*this, job, settings, stop));
  ASSIGN_OR_RETURN(const RunSummary summary, folder.Summary());
  ASSIGN_OR_RETURN(const Json json, ReadJson(folder.summary()));
  return Result{.json = json.dump(),
                .text = absl::StrFormat("%s: success %.2f over %d episodes, after %d steps and %d "
                                        "updates\n",
                                        folder.report().string(), summary.success, summary.episodes,
                                        summary.env_steps, summary.updates)};
}

}  // namespace empower
