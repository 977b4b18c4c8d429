#pragma once

#include <string>

#include "app/runs/run_folder.h"

namespace empower {

// The HTML page of a finished run, with the pictures and settings that its folder has.
std::string RunReport(const RunFolder& folder, const RunJob& job, const RunSummary& summary,
                      const History& history, const Evaluation& last);

}  // namespace empower
