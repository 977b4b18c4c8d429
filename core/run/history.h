#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "lib/base/geometry.h"
#include "lib/base/status.h"
#include "lib/data/tensor_file.h"

namespace empower {

// A run's counters and curves, which its checkpoint carries.
struct History {
  using Row = std::map<std::string, double>;

  int64_t updates = 0;
  int64_t env_steps = 0;
  double seconds = 0;           // Spent learning, over all restarts.
  std::map<int64_t, Row> rows;  // By update. Evaluated ones have "success".

  // Adds a row of `diagnostics` and the counters as they stand.
  void Record(Row diagnostics);
  // Environment steps and success rates.
  Path SuccessCurve() const;
  std::string ToCsv() const;

  void Save(TensorFile& file) const;
  static absl::StatusOr<History> Load(const TensorFile& file);
};

}  // namespace empower
