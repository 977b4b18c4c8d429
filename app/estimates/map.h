#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/inputs.h"
#include "app/result.h"
#include "lib/analysis/empowerment_map.h"
#include "lib/logs/load.h"
#include "lib/logs/log_files.h"

namespace empower {

struct MapRequest {
  std::string model;
  Sources data;
  std::string observations;
  std::string columns;
  std::string env;
  std::string device = "auto";
  std::string out;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

// Draws Ê over `states` into `out`. `columns` is as in the request.
absl::StatusOr<Result> WriteMap(const PlacedModel& placed, const Matrix& states,
                                const std::string& columns, const std::string& out);

// Enough to put dozens of states in each square of a picture.
inline constexpr int64_t kMappedStates = 60'000;

// Keeps every row, then every second, every fourth and so on, as needed to stay within a limit.
absl::StatusOr<Matrix> ReadThinned(const StateStream& stream, const std::stop_token& stop);

// Those asked for, else the first two that count as the future, else the first two.
absl::StatusOr<std::vector<int64_t>> AxesOf(const std::string& asked, const PlacedModel& placed);

EmpowermentMap MapOf(const PlacedModel& placed, const std::vector<int64_t>& axes,
                     const Matrix& states, const std::vector<float>& values);

}  // namespace empower
