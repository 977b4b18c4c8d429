#pragma once

#include <string>

#include "app/runs/run_folder.h"
#include "core/run/learner.h"

namespace empower {

// Writes report.html and, last of all, summary.json.
absl::Status WriteResults(const RunFolder& folder, const RunJob& job, const LearnerResult& result);

// Checks that the job, the data and the folder belong together, and then takes the run to its
// report, unless it is finished. `settings_yaml` is kept in the folder. Needs its LockLearner.
absl::Status LearnInFolder(const RunFolder& folder, const RunJob& job,
                           const std::string& settings_yaml, const LearnerLinks& links);

}  // namespace empower
