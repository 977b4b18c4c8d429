#pragma once

#include <cstdlib>
#include <string>

namespace empower {

// An environment variable, or `fallback` if it is unset or empty.
inline std::string Variable(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace empower
