#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// Fails the test, by an exception, unless the result is OK.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// "CODE: message", or "OK".
inline std::string Outcome(const absl::Status& status) { return status.ToString(); }

template <typename T>
std::string Outcome(const absl::StatusOr<T>& result) {
  return Outcome(result.status());
}

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// A folder that lasts as long as this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  std::string operator/(const std::string& name) const { return root_ / name; }
  // Runs Python in the folder, with NumPy imported as np. An error fails the test.
  void Python(const std::string& code) const;

 private:
  fs::path root_;
};

}  // namespace empower
