#pragma once

#include <iostream>
#include <stop_token>
#include <string>

#include "lib/base/status.h"

namespace empower {

// What a request found: named values for --json, and the same for people. Each request has
// `StatusOr<Result> Run(stop)`, whose progress goes to stderr.
struct Result {
  std::string json;
  std::string text;
};

// Shows on stderr the result of one stage of a longer job.
inline absl::Status ShowStage(const absl::StatusOr<Result>& result) {
  if (result.ok()) std::cerr << result->text;
  return result.status();
}

}  // namespace empower
