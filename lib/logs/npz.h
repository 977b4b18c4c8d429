#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/logs/array_reader.h"

struct zip;

namespace empower {

// A NumPy .npz archive, stored or compressed. Neither it nor its readers are thread-safe.
class NpzArchive final : public ArrayFile {
 public:
  static absl::StatusOr<NpzArchive> Open(const fs::path& path);

  std::vector<std::string> Keys() const override;
  absl::StatusOr<ArrayReader> OpenArray(const std::string& key) const override;
  std::string Comment() const;

 private:
  fs::path path_;
  std::shared_ptr<zip> archive_;
};

// Writes a compressed archive of .npy files by key, whole or not at all. Equal input gives equal
// bytes.
absl::Status WriteNpz(const fs::path& path, const std::map<std::string, std::string>& arrays,
                      std::string_view comment);

}  // namespace empower
