#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/npy.h"

struct zip;

namespace empower {

// A NumPy .npz archive, stored or compressed. Arrays that are not asked for are never read.
// Neither it nor its readers are thread-safe.
class NpzArchive {
 public:
  static absl::StatusOr<NpzArchive> Open(const fs::path& path);

  std::vector<std::string> Keys() const;
  std::string Comment() const;
  // NOT_FOUND lists the arrays that there are. The reader may outlive this object.
  absl::StatusOr<NpyReader> OpenArray(std::string_view key) const;

 private:
  fs::path path_;
  std::shared_ptr<zip> archive_;
};

// Writes a compressed archive of .npy files by key, whole or not at all. Equal input gives equal
// bytes.
absl::Status WriteNpz(const fs::path& path, const std::map<std::string, std::string>& arrays,
                      std::string_view comment);

}  // namespace empower
