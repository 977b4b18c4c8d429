#pragma once

#include <string>

#include "app/result.h"
#include "lib/data/data_options.h"

namespace empower {

struct InspectRequest {
  std::string data;
  DataOptions reading;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
