#pragma once

#include <absl/status/status.h>
#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include <exception>
#include <new>
#include <string_view>

namespace empower {

// An INVALID_ARGUMENT error whose message is the parts joined.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// A FAILED_PRECONDITION error whose message is the parts joined.
template <typename... Parts>
absl::Status Refused(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

// `status` with "<where>: " before its message. OK stays OK.
inline absl::Status Within(std::string_view where, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(where, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> Within(std::string_view where, absl::StatusOr<T> result) {
  if (!result.ok()) return Within(where, result.status());
  return result;
}

// Runs `body`, which returns a status. An exception from a library becomes an error.
template <typename Body>
absl::Status Catching(const Body& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace empower
