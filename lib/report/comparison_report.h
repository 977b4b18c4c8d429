#pragma once

#include <string>
#include <vector>

#include "lib/analysis/comparison.h"
#include "lib/report/table.h"

namespace empower {

// What a comparison found, in words and figures. Every method has the same seeds.
struct ComparisonReport {
  const FloorPlan& plan;
  const std::vector<MethodRecord>& methods;
  double level = 0;  // The success whose steps are reported.

  // The methods, their paired differences, and each seed.
  std::vector<Table> Tables() const;
  std::string ToJson() const;
  // A row for each evaluation of each run.
  std::string ToCsv() const;
};

}  // namespace empower
