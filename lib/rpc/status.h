#pragma once

#include <grpcpp/support/status.h>

#include <string>

#include "lib/base/status.h"

namespace empower {

// Abseil's and gRPC's status codes have the same numbers.
inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// Runs a handler's body, which returns absl::Status. An exception becomes INTERNAL.
template <typename Body>
grpc::Status Answer(const Body& body) {
  const absl::Status status = Catching(body);
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace empower
