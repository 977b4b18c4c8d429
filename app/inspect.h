#pragma once

#include <string>

#include "app/result.h"
#include "lib/data/data_options.h"
#include "lib/logs/log_files.h"

namespace empower {

struct InspectRequest {
  Sources data;
  DataOptions reading;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
