#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

using Json = nlohmann::ordered_json;

// Parses text into a Json or any type convertible from one. A wrong shape is INVALID_ARGUMENT.
template <typename T = Json>
absl::StatusOr<T> ParseJson(std::string_view text) {
  try {
    return Json::parse(text).get<T>();
  } catch (const Json::exception& error) {
    return Invalid("unexpected JSON: ", error.what());
  }
}

template <typename T = Json>
absl::StatusOr<T> ReadJson(const fs::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  return Within(path.string(), ParseJson<T>(text));
}

}  // namespace empower
