#include "core/estimator/training.h"

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include <cmath>
#include <memory>
#include <set>

#include "core/estimator/cells/cell_trainer.h"
#include "core/estimator/cells/table_trainer.h"
#include "core/estimator/gaussian/trainer.h"
#include "core/estimator/learned_lookahead.h"
#include "core/estimator/lookahead.h"
#include "lib/base/progress.h"
#include "lib/base/threads.h"
#include "lib/data/checkpoint.h"

namespace empower {
namespace {

constexpr int64_t kReportInterval = 500;
constexpr int64_t kReportStates = 256;
constexpr int64_t kFinalStates = 4096;

Checkpoint PartialOf(const TrainingJob& job) {
  return {job.out.string() + ".partial", kModelFormat};
}

absl::Status Diverged(int64_t updates) {
  return absl::OutOfRangeError(absl::StrCat("the loss is not finite by update ", updates,
                                            "; try a lower estimator.learning_rate"));
}

absl::StatusOr<TensorFile> Snapshot(const EstimateTrainer& trainer, const ModelInfo& info) {
  TensorFile file;
  info.Save(file);
  SaveTensors(trainer.Tensors(), file);
  if (!file.IsFinite()) return Diverged(info.updates_done);
  return file;
}

// A finished or partial model from which training goes on.
struct StoredWork {
  TensorFile file;
  ModelInfo info;
  bool is_final = false;  // The finished model of this very job.
};

bool IsFinal(const std::optional<StoredWork>& work) { return work.has_value() && work->is_final; }

// What `path` holds, if it exists. An error unless the job can go on from there.
absl::StatusOr<std::optional<StoredWork>> ReadStoredWork(const fs::path& path,
                                                         const TrainingJob& job,
                                                         const ModelInfo& wanted) {
  const bool is_out = path == job.out;
  if (!(is_out ? fs::exists(path) : PartialOf(job).Exists())) return std::nullopt;
  ASSIGN_OR_RETURN(TensorFile file,
                   Advising(kPassOverwrite,
                            is_out ? TensorFile::Load(path, kModelFormat) : PartialOf(job).Load()));
  ASSIGN_OR_RETURN(const ModelInfo info, Within(path.string(), ModelInfo::Load(file)));
  RETURN_IF_ERROR(CheckResumable(path.string(), info.Identity(), wanted.Identity()));
  if (info.updates_done > job.settings.updates) {
    return Refused(path.string(), " already has ", info.updates_done,
                   " updates. Ask for at least as many, or pass --overwrite");
  }
  return StoredWork{.file = std::move(file),
                    .info = info,
                    .is_final = is_out && info.updates_done == job.settings.updates};
}

// A partial file that matches the job counts whatever `out` holds: it comes from an extension of
// that, or from a command that was allowed to overwrite it.
absl::StatusOr<std::optional<StoredWork>> WorkToResume(const TrainingJob& job,
                                                       const ModelInfo& wanted) {
  if (job.out.empty()) return std::nullopt;
  auto finished = job.overwrite ? std::nullopt : ReadStoredWork(job.out, job, wanted);
  if (finished.ok() && IsFinal(*finished)) return finished;
  auto partial = ReadStoredWork(PartialOf(job).path(), job, wanted);
  const bool resumes = partial.ok() && partial->has_value();
  const bool is_refused = !partial.ok() && !job.overwrite;
  return resumes || is_refused ? partial : finished;
}

// The Gaussian model's skills would interpolate between such actions, which means nothing.
bool AreCategories(const Matrix& actions) {
  constexpr size_t kMostCategories = 32;
  std::set<float> values;
  for (const float value : actions.values) {
    values.insert(value);
    if (value != std::round(value) || values.size() > kMostCategories) return false;
  }
  return values.size() > 1;
}

// Ê of `count` of the dataset's states, the same ones each time.
Moments SampleEmpowerment(const EstimateTrainer& trainer, const Dataset& data, uint64_t seed,
                          int64_t count) {
  const at::Tensor rows = TensorRng(seed).Below(data.observations.rows(), {count});
  const at::Tensor states = View(data.observations).index_select(0, rows);
  return Moments::Of({.values = ToVector(trainer.estimate().Empowerment(states))});
}

// The trainer of the job's kind of model, at the start or else where `earlier` left off.
absl::StatusOr<std::unique_ptr<EstimateTrainer>> TrainerFor(
    const Dataset& data, ModelInfo& info, const std::optional<StoredWork>& earlier,
    at::Device device, const std::stop_token& stop) {
  std::unique_ptr<EstimateTrainer> trainer;
  if (earlier.has_value()) {
    info.updates_done = earlier->info.updates_done;
    info.layout = earlier->info.layout;
    info.layout.distilled = false;
    info.verdict.control = earlier->info.verdict.control;
  }
  if (info.settings.is_gaussian()) {
    trainer = std::make_unique<GaussianTrainer>(info, data, TensorRng(info.seed, device));
  } else {
    const TrainingLog log(data, info);
    ASSIGN_OR_RETURN(trainer, SolveTable(data, log, info, stop));
    if (trainer == nullptr) {
      ASSIGN_OR_RETURN(trainer, earlier.has_value() ? ResumeCellTrainer(log, info, earlier->file)
                                                    : PrepareCellTrainer(data, log, info, stop));
    }
  }
  if (earlier.has_value()) RETURN_IF_ERROR(RestoreTensors(earlier->file, trainer->Tensors()));
  return trainer;
}

// Advances `info.updates_done` to the job's length.
absl::Status Train(EstimateTrainer& trainer, const Dataset& data, ModelInfo& info,
                   const TrainingJob& job, const std::stop_token& stop) {
  TrainingThreads threads(job.settings.threads);
  Progress progress("estimate", job.settings.updates, info.updates_done);
  absl::Time saved_at = absl::Now();
  std::string note;
  while (info.updates_done < job.settings.updates) {
    trainer.Update(info.updates_done++, threads);
    const bool stopping = stop.stop_requested();
    const bool is_due = absl::Now() - saved_at > absl::Seconds(job.settings.checkpoint_seconds);
    const bool saving = !job.out.empty() && (stopping || is_due);
    if (saving || info.updates_done % kReportInterval == 0 ||
        info.updates_done == job.settings.updates) {
      const EstimateTrainer::Losses losses = trainer.LastLosses();
      const Moments sample = SampleEmpowerment(trainer, data, job.seed, kReportStates);
      const TrainingReport report{.updates = info.updates_done,
                                  .value_loss = losses.value,
                                  .policy_loss = losses.policy,
                                  .cloning_weight = losses.cloning_weight,
                                  .mean_empowerment = sample.mean[0],
                                  .empowerment_deviation = sample.deviation[0]};
      if (!std::isfinite(report.value_loss + report.policy_loss + report.mean_empowerment)) {
        return Diverged(report.updates);
      }
      job.on_report(report);
      note = absl::StrFormat("mean Ê %.2f", report.mean_empowerment);
    }
    if (saving) {
      ASSIGN_OR_RETURN(const TensorFile file, Snapshot(trainer, info));
      RETURN_IF_ERROR(PartialOf(job).Save(file, /*like=*/job.out));
      saved_at = absl::Now();
    }
    if (stopping) return CheckNotStopped(stop);
    progress.Update(info.updates_done, note);
  }
  return absl::OkStatus();
}

// The model's file, with what is fitted to its final Ê. A stop loses only those short fits.
absl::StatusOr<TensorFile> Finish(EstimateTrainer& trainer, const Dataset& data, ModelInfo& info,
                                  const TrainingJob& job, const std::stop_token& stop) {
  info.verdict = trainer.Judge();
  trainer.Distil(data, info, stop);
  info.mean_empowerment = SampleEmpowerment(trainer, data, job.seed, kFinalStates).mean[0];
  ASSIGN_OR_RETURN(TensorFile file, Snapshot(trainer, info));
  std::shared_ptr<Lookahead> lookahead = trainer.ExactLookahead();
  if (lookahead == nullptr && !stop.stop_requested())
    lookahead = FitLookahead(data, info, trainer.estimate(), stop);
  if (stop.stop_requested()) {
    if (!job.out.empty()) RETURN_IF_ERROR(PartialOf(job).Save(file, /*like=*/job.out));
    return CheckNotStopped(stop);
  }
  lookahead->Save(file);
  if (!file.IsFinite()) return Diverged(info.updates_done);
  return file;
}

}  // namespace

Continuation ContinuationOf(const fs::path& out) {
  for (const fs::path& path : {PartialOf({.out = out}).path(), out}) {
    const absl::StatusOr<TensorFile> file = TensorFile::Load(path, kModelFormat);
    if (!file.ok()) continue;
    const ModelInfo info = ModelInfo::Load(*file).value_or(ModelInfo());
    return {.defaults = info.settings.is_gaussian() ? GaussianDefaults() : SettingValues(),
            .data_id = info.data_id,
            .former_dead_ends = info.former_reading && !info.settings.is_gaussian()
                                    ? std::optional(info.dead_ends)
                                    : std::nullopt};
  }
  return {};
}

absl::StatusOr<Model> TrainModel(const Dataset& data, const TrainingJob& job,
                                 const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const at::Device device, DeviceFor(job.settings, job.device));
  std::optional<OutputLock> lock;
  if (!job.out.empty()) {
    ASSIGN_OR_RETURN(OutputLock taken, OutputLock::Take(job.out));
    lock.emplace(std::move(taken));
    RETURN_IF_ERROR(CheckReplaceable(job.out, kModelFormat));
  }
  ModelInfo info{.settings = job.settings,
                 .observation_size = data.observations.columns,
                 .action_size = data.actions.columns,
                 .observation_names = data.observation_names,
                 .action_names = data.action_names,
                 .position_columns = job.position_columns,
                 .env = job.env,
                 .data_id = data.Id(),
                 .former_reading = data.rules == Rules::kFormer,
                 .dead_ends = std::ssize(data.dead_ends),
                 .seed = job.seed};
  if (job.settings.is_gaussian() && AreCategories(data.actions))
    return Invalid("the actions are discrete, which needs estimator.model=cells");
  ASSIGN_OR_RETURN(const std::optional<StoredWork> earlier, WorkToResume(job, info));
  if (earlier.has_value() && earlier->is_final) return Model::FromFile(earlier->file, job.device);

  RETURN_IF_ERROR(CheckNotAnInput(job.out));
  info.support = Support::Of(data, info.position_columns);
  ASSIGN_OR_RETURN(const std::unique_ptr<EstimateTrainer> trainer,
                   TrainerFor(data, info, earlier, device, stop));
  RETURN_IF_ERROR(Train(*trainer, data, info, job, stop));

  ASSIGN_OR_RETURN(const TensorFile file, Finish(*trainer, data, info, job, stop));
  if (!job.out.empty()) {
    RETURN_IF_ERROR(WriteFile(job.out, file.Encode(kModelFormat)));
    PartialOf(job).Remove();
  }
  return Model::FromFile(file, job.device);
}

}  // namespace empower
