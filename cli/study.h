#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "cli/compare.h"
#include "cli/settings.h"
#include "lib/base/status.h"

// The runs of a comparison.
namespace empower {

struct PlannedRun {
  std::string method;
  int64_t seed = 0;
  fs::path folder;
  Settings settings;

  // The arguments of the `empower run` that makes it, which need no settings file.
  std::vector<std::string> Arguments(const RunCommand& shared) const;
};

// Seed by seed, so that an interrupted study has pairs. Everything is validated.
absl::StatusOr<std::vector<PlannedRun>> PlanRuns(const CompareCommand& command);

// Starts, resumes or confirms each run, several at a time. New ones begin with a copy of `store`,
// which holds the dataset's scores.
absl::Status CompleteRuns(const CompareCommand& command, std::vector<PlannedRun> runs,
                          const fs::path& store, const std::stop_token& stop);

// A Kubernetes Job for each run, as a List in JSON. The volume's root stands for this folder.
absl::StatusOr<std::string> JobsFor(const CompareCommand& command,
                                    const std::vector<PlannedRun>& runs);

}  // namespace empower
