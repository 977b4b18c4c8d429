#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/dataset.h"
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

// Writes OGBench's .npz format. `comment` goes in the archive's comment, which NumPy ignores.
absl::Status SaveDataset(const Dataset& dataset, const fs::path& path, std::string_view comment);

}  // namespace empower
