#pragma once

#include <grpcpp/support/status.h>

#include <string>

#include "lib/base/status.h"

namespace empower {

// Abseil's and gRPC's status codes have the same numbers.
inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace empower
