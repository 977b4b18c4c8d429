#include "app/runs/run.h"

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include <iostream>
#include <optional>

#include "app/estimates/map.h"
#include "app/inputs.h"
#include "app/runs/learning.h"
#include "app/runs/with_services.h"
#include "core/run/lockstep.h"
#include "lib/base/files.h"

namespace empower {
namespace {

struct RunInputs {
  Dataset data;
  std::optional<PlacedModel> estimator;  // If the settings use one.
};

// Refuses what cannot run, before anything is read or written.
absl::Status CheckRunnable(const RunRequest& request, const RunJob& job, const Settings& settings) {
  const WorldSpec& world = job.world->spec();
  if (request.deterministic) RETURN_IF_ERROR(Within("--deterministic", world.CheckSimulated()));
  if (request.deterministic && request.actors > 1)
    return Invalid("--deterministic has one actor; raise actor.envs in place of --actors");
  // Making a task fetches what its simulator needs, once for all actors. Where there is no
  // simulator, it refuses the settings that a user's own actor would ignore.
  if (!world.simulated && job.run.task == "paper" && settings.actor.skill_share == 0)
    return absl::OkStatus();
  return job.world->NewTask(job.run.task).status();
}

// Claims the folder, and makes and reads the data and the model. Returns the folder's lock.
absl::StatusOr<OutputLock> Prepare(const RunRequest& request, const RunJob& job,
                                   const Settings& settings, RunInputs& inputs,
                                   const std::stop_token& stop) {
  const RunFolder folder(request.run.out);
  const bool trains = settings.UsesEstimator() && request.model.empty();
  // Skills would use the GPU from the actor's thread while the learner records its CUDA graph.
  const bool acts_here = request.deterministic && settings.actor.skill_share > 0;
  std::string data_id;
  const auto read_data = [&]() -> absl::Status {
    const std::string known_id = request.overwrite ? "" : folder.DataId();
    ASSIGN_OR_RETURN(inputs.data,
                     LoadDatasetFor(job.world, request.data, request.reading, known_id, stop));
    data_id = inputs.data.Id();
    return absl::OkStatus();
  };
  const auto read_model = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const PlacedModel placed, LoadModelFor(request.run.env, request.model_path(),
                                                            acts_here ? "cpu" : job.device));
    inputs.estimator = placed;
    if (!trains) WarnIfUntrusted(placed.model, request.model);  // Training has said so itself.
    if (!request.overwrite && folder.HasStarted()) return absl::OkStatus();
    return CheckKnows(placed.model, request.model_path(), inputs.data.observations);
  };
  const auto claim = [&] {
    const std::string model_id = inputs.estimator.has_value() ? inputs.estimator->model.id() : "";
    SettingValues identity = IdentityOfRun(job, settings, data_id, model_id);
    if (trains) {  // So that a change is refused before the run's own model is replaced.
      identity.merge(LearningValuesOf(settings.estimator));
      identity["estimator.updates"] = absl::StrCat(settings.estimator.updates);
    }
    return folder.Claim(identity);
  };

  // What exists already is checked before anything in the folder changes.
  if (request.make_data == nullptr) RETURN_IF_ERROR(read_data());
  if (settings.UsesEstimator() && !trains) RETURN_IF_ERROR(read_model());
  ASSIGN_OR_RETURN(OutputLock lock, OutputLock::Take(folder.identity()));
  RETURN_IF_ERROR(
      folder.CheckOwns({folder.services(), folder.secrets(), folder.map(), folder.skills()}));
  if (request.model.empty()) RETURN_IF_ERROR(folder.CheckOwns({folder.model()}));
  if (request.overwrite) RETURN_IF_ERROR(folder.Clear());
  RETURN_IF_ERROR(claim());
  fs::remove(folder.services());  // A killed run leaves it.
  if (request.make_data != nullptr) {
    RETURN_IF_ERROR(request.make_data());
    RETURN_IF_ERROR(read_data());
  }
  if (trains) {
    RETURN_IF_ERROR(request.TrainOwnModel(inputs.data, stop));
    RETURN_IF_ERROR(read_model());
  }
  RETURN_IF_ERROR(claim());
  return lock;
}

absl::Status LearnInLockstep(const RunFolder& folder, const RunJob& job, const Settings& settings,
                             RunInputs inputs, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const OutputLock lock, folder.LockLearner());
  ScoringModel scoring;
  SkillDetours detours{.settings = settings.actor};
  if (inputs.estimator.has_value()) {
    const Model& model = inputs.estimator->model;
    if (settings.learner.bonus.is_on()) scoring = ScoringWith(model);
    detours.skills = model.info().settings.skills;
    detours.act = std::bind_front(&Model::SkillActions, model);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<ReplayBuffer> replay,
                   ReplayBuffer::Open(settings.replay, folder.replay(), std::move(inputs.data),
                                      scoring, absl::Now(), stop));
  const Learn learn = std::bind_front(LearnInFolder, folder, job, settings.ToYaml());
  return RunInLockstep(job, *replay, detours, learn, stop);
}

absl::Status FinishRun(const RunRequest& request, const RunJob& job, const Settings& settings,
                       RunInputs inputs, const std::stop_token& stop) {
  const RunFolder folder(request.run.out);
  {
    ASSIGN_OR_RETURN(const OutputLock no_learner, folder.LockLearner());
    ASSIGN_OR_RETURN(const bool finished, folder.IsFinished(job));
    if (finished) return absl::OkStatus();
  }
  Descriptor model_in_use;
  if (inputs.estimator.has_value()) {
    ASSIGN_OR_RETURN(model_in_use, LockInput(request.model_path()));
    if (!folder.HasStarted()) {
      const Matrix states = inputs.data.observations.Thinned(kMappedStates);
      RETURN_IF_ERROR(ShowStage(WriteMap(*inputs.estimator, states, "", folder.map())));
      if (request.after_map != nullptr) RETURN_IF_ERROR(request.after_map());
    }
  }
  if (request.deterministic) return LearnInLockstep(folder, job, settings, std::move(inputs), stop);
  inputs = {};
  return LearnWithServices(request, job, settings, stop);
}

}  // namespace

SettingValues IdentityOfRun(const RunJob& job, const Settings& settings, const std::string& data_id,
                            const std::string& model_id) {
  SettingValues identity = job.Identity(data_id, model_id);
  identity.merge(LearningValuesOf(settings.replay));
  identity.merge(LearningValuesOf(settings.actor));
  return identity;
}

std::string RunRequest::model_path() const {
  return model.empty() ? RunFolder(run.out).model().string() : model;
}

absl::Status RunRequest::TrainOwnModel(const Dataset& dataset, const std::stop_token& stop) const {
  const TrainRequest training{.data = data,
                              .reading = reading,
                              .env = run.env,
                              .seed = run.seed,
                              .device = run.device,
                              .out = model_path(),
                              .overwrite = overwrite,
                              .settings = run.settings};
  ASSIGN_OR_RETURN(const Model trained,
                   training.Train([](const TrainingReport&) {}, stop, &dataset));
  return ShowStage(training.Describe(trained));
}

absl::StatusOr<Result> RunRequest::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings settings, run.Resolve(overwrite));
  ASSIGN_OR_RETURN(const RunJob job, run.Job(settings));
  RETURN_IF_ERROR(CheckRunnable(*this, job, settings));
  if (!model.empty() && !settings.UsesEstimator())
    std::cerr << "The method has no bonus, so --model is not used\n";
  RunInputs inputs;
  ASSIGN_OR_RETURN(const OutputLock lock, Prepare(*this, job, settings, inputs, stop));
  RETURN_IF_ERROR(FinishRun(*this, job, settings, std::move(inputs), stop));
  const RunFolder folder(run.out);
  ASSIGN_OR_RETURN(const RunSummary summary, folder.Summary());
  return Result{
      .json = summary.ToJson(),
      .text = absl::StrFormat("%s: success %.2f over %d episodes, after %d steps and %d updates\n",
                              folder.report().string(), summary.success, summary.episodes,
                              summary.env_steps, summary.updates)};
}

}  // namespace empower
