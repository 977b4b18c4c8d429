#pragma once

#include <string>
#include <vector>

#include "lib/analysis/comparison.h"

// Each function returns a PNG file's bytes.
namespace empower {

// Mean success against environment steps, with bands for the 95% intervals.
std::string DrawCurves(const std::vector<MethodRecord>& methods);

// A panel for each method: where its runs spent their steps, on one logarithmic scale.
std::string DrawVisits(const FloorPlan& plan, const std::vector<MethodRecord>& methods);

}  // namespace empower
