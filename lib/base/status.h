#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include <exception>
#include <new>
#include <string_view>
#include <utility>

// Abseil has these two only in releases newer than the one that the CUDA LibTorch is built with.
#define RETURN_IF_ERROR(...) EMPOWER_RETURN(EMPOWER_JOIN(status_, __COUNTER__), __VA_ARGS__)
// Several statements, so it needs braces under an `if`.
#define ASSIGN_OR_RETURN(target, ...) \
  EMPOWER_ASSIGN(EMPOWER_JOIN(result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared.
#define EMPOWER_RETURN(status, ...)                                       \
  do {                                                                    \
    if (absl::Status status = (__VA_ARGS__); !status.ok()) return status; \
  } while (false)
#define EMPOWER_ASSIGN(result, target, ...)            \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define EMPOWER_JOIN(a, b) EMPOWER_JOIN_EXPANDED(a, b)
#define EMPOWER_JOIN_EXPANDED(a, b) a##b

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

// `result`, with "; <advice>" after the message of an error.
template <typename T>
absl::StatusOr<T> Advising(std::string_view advice, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return absl::Status(result.status().code(),
                      absl::StrCat(result.status().message(), "; ", advice));
}

// Runs `body`, which returns a status. An exception from a library becomes an error.
template <typename Body>
absl::Status Catching(const Body& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        "out of memory; use less data, or lower sizes such as width and batch_size");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace empower
