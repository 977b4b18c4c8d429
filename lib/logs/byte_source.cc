#include "lib/logs/byte_source.h"

#include <cerrno>
#include <fstream>
#include <memory>

namespace empower {

absl::StatusOr<ByteSource> ByteSource::OfFile(const fs::path& path) {
  std::error_code error;
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  if (error) return absl::ErrnoToStatus(error.value(), "cannot open " + path.string());
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*file) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  return ByteSource{.size = size, .read = [file](int64_t offset, std::span<char> buffer) {
                      return file->seekg(offset).read(buffer.data(), std::ssize(buffer))
                                 ? absl::OkStatus()
                                 : absl::DataLossError("the file ends early");
                    }};
}

}  // namespace empower
