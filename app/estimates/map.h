#pragma once

#include <string>

#include "app/inputs.h"
#include "app/result.h"

namespace empower {

struct MapRequest {
  std::string model;
  std::string data;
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

}  // namespace empower
