#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/run/learner.h"
#include "lib/base/files.h"
#include "lib/base/settings.h"
#include "lib/base/status.h"

namespace empower {

struct RunSummary {
  double success = 0;
  int64_t episodes = 0;
  int64_t env_steps = 0;
  int64_t updates = 0;
  double seconds = 0;

  std::string ToJson(int indent = -1) const;
};

// The files of one run.
class RunFolder {
 public:
  // `remedy` is the advice in an error that says why the folder's run cannot be resumed.
  explicit RunFolder(fs::path root, std::string_view remedy = kPassOverwrite)
      : root_(std::move(root)), remedy_(remedy) {}

  fs::path identity() const { return root_ / "run.json"; }
  fs::path settings() const { return root_ / "settings.yaml"; }
  Checkpoint checkpoint() const { return {root_ / "checkpoint.safetensors", kCheckpointFormat}; }
  fs::path policy() const { return root_ / "policy.safetensors"; }
  fs::path replay() const { return root_ / "replay.sqlite"; }
  fs::path metrics() const { return root_ / "metrics.csv"; }
  fs::path summary() const { return root_ / "summary.json"; }
  fs::path report() const { return root_ / "report.html"; }
  fs::path services() const { return root_ / "services.json"; }
  fs::path secrets() const { return root_ / ".secrets"; }
  fs::path logs() const { return root_ / "logs"; }
  fs::path map() const { return root_ / "map.png"; }
  fs::path skills() const { return root_ / "skills.png"; }
  fs::path model() const { return root_ / "model.safetensors"; }
  fs::path replaced() const { return root_ / "replaced-run"; }

  // Held by the one learner that may use the checkpoint.
  absl::StatusOr<OutputLock> LockLearner() const { return OutputLock::Take(checkpoint().path()); }

  // The id of the dataset that the work so far was done on; empty if there is none.
  std::string DataId() const;
  // Whether there are steps or updates to lose.
  bool HasStarted() const;
  // The defaults that have changed since the release that started the run, as they were then.
  SettingValues FormerDefaults() const;
  // FAILED_PRECONDITION, naming the differences, if the folder holds another run that has started.
  absl::Status CheckContinues(const SettingValues& wanted) const;
  // Records what the run is. Refused as above, or if the folder holds results that are not a run's.
  absl::Status Claim(const SettingValues& wanted) const;
  // FAILED_PRECONDITION if the folder holds a newer release's run, or no run but one of `files`.
  absl::Status CheckOwns(const std::vector<fs::path>& files) const;
  // FAILED_PRECONDITION if the files of `world` have changed since the run began.
  absl::Status CheckWorld(const WorldSpec& world) const;
  // Removes the run's results, if there is a run, but not its model or settings. A finished run is
  // kept in replaced() until the next one has finished. Refused while a learner runs.
  absl::Status Clear() const;
  // Removes what killed learners left half written.
  void RemoveLeftovers() const;

  // Whether the run has finished at the length of `job`; FAILED_PRECONDITION if it has gone
  // further.
  absl::StatusOr<bool> IsFinished(const RunJob& job) const;
  absl::StatusOr<RunSummary> Summary() const;

 private:
  fs::path root_;
  std::string remedy_;
};

}  // namespace empower
