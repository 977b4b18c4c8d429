#include "cli/study.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "cli/inputs.h"
#include "cli/process.h"
#include "lib/base/progress.h"
#include "lib/base/threads.h"
#include "services/learner/run_folder.h"

namespace empower {
namespace {

constexpr int64_t kMaxRuns = 10'000;
constexpr int kMaxDefaultParallel = 8;  // Each takes most of a gigabyte.

absl::Status PrepareFolder(const RunFolder& folder, const fs::path& store, bool overwrite) {
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(folder.identity()));
  if (overwrite) {
    RETURN_IF_ERROR(folder.Clear());
    fs::remove(folder.replay());  // The copy below, if its run never began.
  }
  RETURN_IF_ERROR(CreateFolder(folder.logs()));
  if (folder.HasStarted()) return absl::OkStatus();
  return PublishFile(folder.replay(), [&](const fs::path& copy) {
    return Catching([&] {
      fs::copy_file(store, copy, fs::copy_options::overwrite_existing);
      return absl::OkStatus();
    });
  });
}

absl::Status Complete(const RunCommand& shared, const PlannedRun& run,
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
  // Here --overwrite would replace every run.
  const std::string cause = absl::StrReplaceAll(CauseOfDeath(*exit_status, log),
                                                {{"pass --overwrite", "remove that folder"}});
  return absl::AbortedError(absl::StrCat(run.method, " with seed ", run.seed, ": ", cause));
}

}  // namespace

std::vector<std::string> PlannedRun::Arguments(const RunCommand& shared) const {
  std::vector<std::string> arguments = ReadingArguments(shared.reading);
  arguments.insert(
      arguments.begin(),
      {"run", "--env=" + shared.run.env, "--data=" + shared.data, "--model=" + shared.model_path(),
       "--out=" + folder.string(), absl::StrCat("--seed=", seed),
       absl::StrCat("--actors=", shared.actors), "--device=" + shared.run.device});
  const SettingValues defaults = ValuesOf(*SettingsFlags().Resolve(shared.run.env));
  for (const auto& [key, value] : ValuesOf(settings)) {
    if (value != defaults.at(key)) arguments.push_back(absl::StrCat("--set=", key, "=", value));
  }
  return arguments;
}

absl::StatusOr<std::vector<PlannedRun>> PlanRuns(const CompareCommand& command) {
  const std::vector<std::string> methods =
      absl::StrSplit(absl::AsciiStrToLower(absl::StrReplaceAll(command.methods, {{" ", ""}})), ',',
                     absl::SkipEmpty());
  if (methods.empty()) return Invalid("--methods names none");
  if (std::set(methods.begin(), methods.end()).size() < methods.size())
    return Invalid("--methods names one twice");
  if (std::ssize(methods) * command.seeds > kMaxRuns)
    return Invalid("that is over ", kMaxRuns, " runs");
  if (command.shared.run.seed + command.seeds - 1 > 0xffffffff)
    return Invalid("the last seed is over 4294967295");
  std::vector<PlannedRun> runs;
  for (const std::string& method : methods) {
    RunFlags flags = command.shared.run;
    flags.method = method;
    ASSIGN_OR_RETURN(const Settings settings, flags.Resolve(/*afresh=*/true));
    ASSIGN_OR_RETURN(const RunJob job, flags.Job(settings));
    RETURN_IF_ERROR(job.world->spec().CheckSimulated());
    for (int64_t seed = flags.seed; seed < flags.seed + command.seeds; ++seed) {
      runs.push_back({.method = method,
                      .seed = seed,
                      .folder = fs::path(flags.out) / method / absl::StrCat("seed-", seed),
                      .settings = settings});
    }
  }
  std::ranges::stable_sort(runs, {}, &PlannedRun::seed);
  return runs;
}

absl::Status CompleteRuns(const CompareCommand& command, std::vector<PlannedRun> runs,
                          const fs::path& store, const std::stop_token& stop) {
  // Runs side by side use cores better than threads within one do.
  const int64_t wanted =
      command.parallel > 0 ? command.parallel : std::min(AvailableCores(), kMaxDefaultParallel);
  const int64_t parallel = std::min(wanted, std::ssize(runs));
  const int64_t cores = std::max<int64_t>(AvailableCores() / parallel, 1);
  for (PlannedRun& run : runs) {
    int64_t& threads = run.settings.run.threads;
    threads = threads == 0 ? cores : std::min(threads, cores);
    // All at once, so that an interruption leaves no old run among the new.
    if (command.shared.overwrite)
      RETURN_IF_ERROR(PrepareFolder(RunFolder(run.folder), store, true));
  }
  Progress progress("runs", std::ssize(runs));
  return ParallelFor(std::ssize(runs), static_cast<int>(parallel), [&](int64_t i) -> absl::Status {
    RETURN_IF_ERROR(PrepareFolder(RunFolder(runs[i].folder), store, false));
    RETURN_IF_ERROR(Complete(command.shared, runs[i], stop));
    progress.Tick();
    return absl::OkStatus();
  });
}

}  // namespace empower
