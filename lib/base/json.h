#pragma once

#include <concepts>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "lib/base/files.h"
#include "lib/base/status.h"

// The library would cast a number such as 1e308 to an integer, which is undefined.
template <std::integral Integer>
struct nlohmann::adl_serializer<Integer> {
  // NOLINTBEGIN(readability-identifier-naming)
  template <typename Json>
  static void from_json(const Json& json, Integer& integer) {
    if (json.is_number_float())
      throw Json::type_error::create(302, "expected a whole number", &json);
    ::nlohmann::from_json(json, integer);
  }
  template <typename Json>
  static void to_json(Json& json, Integer integer) {
    ::nlohmann::to_json(json, integer);
  }
  // NOLINTEND(readability-identifier-naming)
};

// An empty optional is null.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  // NOLINTBEGIN(readability-identifier-naming)
  template <typename Json>
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
  template <typename Json>
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value.has_value() ? Json(*value) : Json();
  }
  // NOLINTEND(readability-identifier-naming)
};

namespace empower {

using Json = nlohmann::ordered_json;

// `text` with anything that is not UTF-8, which JSON refuses, replaced.
inline std::string AsUtf8(const std::string& text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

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
