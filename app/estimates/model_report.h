#pragma once

#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "core/estimator/model.h"
#include "lib/base/status.h"
#include "lib/logs/log_files.h"

namespace empower {

// What counts as the future, and the verdict's questions with their answers.
std::vector<std::pair<std::string, std::string>> ModelFacts(const ModelInfo& info);

// An HTML page with those, and maps of Ê over the states in `data`. `observations` is that of
// DataOptions.
absl::StatusOr<std::string> ModelReport(const Model& model, const Sources& data,
                                        const std::string& observations,
                                        const std::stop_token& stop);

}  // namespace empower
