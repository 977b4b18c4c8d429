#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace empower {

// The first hex digits, up to 64, of the SHA-256 of the parts, end to end.
std::string Digest(const std::vector<std::string_view>& parts, int digits = 16);

// The memory of a contiguous container.
template <typename Container>
std::string_view BytesOf(const Container& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The whole floats in that memory.
inline std::vector<float> FloatsOf(std::string_view bytes) {
  std::vector<float> floats(bytes.size() / sizeof(float));
  bytes.copy(reinterpret_cast<char*>(floats.data()), floats.size() * sizeof(float));
  return floats;
}

}  // namespace empower
