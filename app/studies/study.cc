#include "app/studies/study.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "app/inputs.h"
#include "app/runs/process.h"
#include "app/runs/run_folder.h"
#include "lib/base/progress.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

constexpr int64_t kMaxRuns = 10'000;
constexpr int kMaxDefaultParallel = 8;  // Each takes most of a gigabyte.

// Refuses a run that cannot go on, with a remedy that spares the study's other runs.
absl::Status CheckCanGoOn(const RunOptions& shared, const PlannedRun& run,
                          const SharedInputs& inputs) {
  const RunFolder folder(run.folder, "remove that folder");
  if (!folder.HasStarted()) return absl::OkStatus();
  ASSIGN_OR_RETURN(RunJob job, shared.Job(run.settings));
  job.seed = run.seed;
  const std::string model_id = run.settings.UsesEstimator() ? inputs.model_id : "";
  RETURN_IF_ERROR(
      folder.CheckContinues(IdentityOfRun(job, run.settings, inputs.data_id, model_id)));
  ASSIGN_OR_RETURN(const OutputLock no_learner, folder.LockLearner());
  return folder.IsFinished(job).status();
}

// A new run with a bonus begins with a copy of `store`, so that the dataset is scored only once.
absl::Status PrepareFolder(const PlannedRun& run, const fs::path& store, bool overwrite) {
  const RunFolder folder(run.folder);
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(folder.identity()));
  if (overwrite) {
    RETURN_IF_ERROR(folder.Clear());
    fs::remove(folder.replay());  // The copy below, if its run never began.
  }
  RETURN_IF_ERROR(CreateFolder(folder.logs()));
  if (folder.HasStarted() || !run.has_bonus()) return absl::OkStatus();
  return PublishFile(folder.replay(), [&](const fs::path& copy) {
    return Catching([&] {
      fs::copy_file(store, copy, fs::copy_options::overwrite_existing);
      return absl::OkStatus();
    });
  });
}

absl::Status Complete(const RunRequest& shared, const PlannedRun& run,
                      const std::stop_token& stop) {
  std::vector<std::string> command = run.Arguments(shared);
  command.insert(command.begin(), OwnProgram());
  const fs::path log = RunFolder(run.folder).logs() / "run.log";
  ASSIGN_OR_RETURN(const std::unique_ptr<Process> process, Process::Start(command, log));
  std::optional<int> exit_status;
  while (!exit_status.has_value()) {
    exit_status = process->Wait(absl::Milliseconds(100));
    RETURN_IF_ERROR(CheckNotStopped(stop));
  }
  if (*exit_status == 0) return absl::OkStatus();
  if (*exit_status == 130) return absl::CancelledError("a run was stopped");
  return absl::AbortedError(
      absl::StrCat(run.method, " with seed ", run.seed, ": ", CauseOfDeath(*exit_status, log)));
}

}  // namespace

std::vector<std::string> PlannedRun::Arguments(const RunRequest& shared) const {
  std::vector<std::string> arguments = ReadingArguments(shared.data, shared.reading);
  arguments.insert(
      arguments.begin(),
      {"run", "--env=" + shared.run.env, "--out=" + folder.string(), absl::StrCat("--seed=", seed),
       absl::StrCat("--actors=", shared.actors), "--device=" + shared.run.device});
  if (settings.UsesEstimator()) arguments.push_back("--model=" + shared.model_path());
  if (shared.actors == 1) arguments.emplace_back("--deterministic");
  const SettingValues defaults = ValuesOf(*SettingsSource().Resolve(shared.run.env));
  for (const auto& [key, value] : ValuesOf(settings)) {
    if (value != defaults.at(key)) arguments.push_back(absl::StrCat("--set=", key, "=", value));
  }
  return arguments;
}

absl::StatusOr<std::vector<PlannedRun>> PlanRuns(const CompareRequest& study) {
  const std::vector<std::string> methods =
      absl::StrSplit(absl::AsciiStrToLower(absl::StrReplaceAll(study.methods, {{" ", ""}})), ',',
                     absl::SkipEmpty());
  if (methods.empty()) return Invalid("--methods names none");
  if (std::set(methods.begin(), methods.end()).size() < methods.size())
    return Invalid("--methods names one twice");
  if (std::ssize(methods) * study.seeds > kMaxRuns)
    return Invalid("that is over ", kMaxRuns, " runs");
  if (study.shared.run.seed + study.seeds - 1 > 0xffffffff)
    return Invalid("the last seed is over 4294967295");
  std::vector<PlannedRun> runs;
  for (const std::string& method : methods) {
    RunOptions flags = study.shared.run;
    flags.method = method;
    ASSIGN_OR_RETURN(const Settings settings, flags.Resolve(/*afresh=*/true));
    ASSIGN_OR_RETURN(const RunJob job, flags.Job(settings));
    RETURN_IF_ERROR(job.world->spec().CheckSimulated());
    for (int64_t seed = flags.seed; seed < flags.seed + study.seeds; ++seed) {
      runs.push_back({.method = method,
                      .seed = seed,
                      .folder = fs::path(flags.out) / method / absl::StrCat("seed-", seed),
                      .settings = settings});
    }
  }
  std::ranges::stable_sort(runs, {}, &PlannedRun::seed);
  return runs;
}

absl::Status CompleteRuns(const CompareRequest& study, std::vector<PlannedRun> runs,
                          const SharedInputs& inputs, const std::stop_token& stop) {
  // Runs side by side use cores better than threads within one do.
  const int64_t wanted =
      study.parallel > 0 ? study.parallel : std::min(AvailableCores(), kMaxDefaultParallel);
  const int64_t parallel = std::min(wanted, std::ssize(runs));
  const int64_t cores = std::max<int64_t>(AvailableCores() / parallel, 1);
  for (PlannedRun& run : runs) {
    int64_t& threads = run.settings.run.threads;
    threads = threads == 0 ? cores : std::min(threads, cores);
    // All at once, so that an interruption leaves no old run among the new.
    RETURN_IF_ERROR(study.shared.overwrite ? PrepareFolder(run, inputs.store, true)
                                           : CheckCanGoOn(study.shared.run, run, inputs));
  }
  Progress progress("runs", std::ssize(runs));
  return ParallelFor(std::ssize(runs), static_cast<int>(parallel), [&](int64_t i) -> absl::Status {
    RETURN_IF_ERROR(PrepareFolder(runs[i], inputs.store, false));
    RETURN_IF_ERROR(Complete(study.shared, runs[i], stop));
    progress.Tick();
    return absl::OkStatus();
  });
}

}  // namespace empower
