#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// Deflate cannot shrink data further than this, so a larger declared size is false.
inline constexpr uint64_t kMaxCompressionRatio = 1032;

// Bytes in a file or an archive. Reading on from where an earlier read ended is always cheap.
struct ByteSource {
  int64_t size = 0;
  // Fills the buffer from an offset, or fails.
  std::function<absl::Status(int64_t, std::span<char>)> read;

  static absl::StatusOr<ByteSource> OfFile(const fs::path& path);
};

}  // namespace empower
