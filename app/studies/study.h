#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "app/settings.h"
#include "app/studies/compare.h"
#include "lib/base/status.h"

// The runs of a comparison.
namespace empower {

struct PlannedRun {
  std::string method;
  int64_t seed = 0;
  fs::path folder;
  Settings settings;

  bool has_bonus() const { return settings.learner.bonus.is_on(); }
  // The arguments of the `empower run` that makes it, which need no settings file.
  std::vector<std::string> Arguments(const RunRequest& shared) const;
};

// What the runs of a study have in common.
struct SharedInputs {
  fs::path store;  // An empty replay store, with the dataset's scores if a run has a bonus.
  std::string data_id;
  std::string model_id;  // Empty if no run uses an estimator.
};

// Seed by seed, so that an interrupted study has pairs. Everything is validated.
absl::StatusOr<std::vector<PlannedRun>> PlanRuns(const CompareRequest& study);

// Starts, resumes or confirms each run, several at a time.
absl::Status CompleteRuns(const CompareRequest& study, std::vector<PlannedRun> runs,
                          const SharedInputs& inputs, const std::stop_token& stop);

// A Kubernetes Job for each run, as a List in JSON. The volume's root stands for this folder.
absl::StatusOr<std::string> JobsFor(const CompareRequest& study,
                                    const std::vector<PlannedRun>& runs);

}  // namespace empower
