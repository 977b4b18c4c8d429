#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// What a file holds, and the newest version of that layout.
struct FileFormat {
  std::string_view name;
  int version;
};

// Named float32 arrays with text metadata, stored as safetensors. Reading one runs no code.
struct TensorFile {
  struct Array {
    std::vector<int64_t> shape;
    std::vector<float> values;
  };

  std::map<std::string, Array> arrays;
  std::map<std::string, std::string> metadata;

  // Identifies the arrays and the metadata.
  std::string Id() const;

  // Takes in another file's contents, each name with `prefix` before it. Part gives them back.
  void AddPart(const std::string& prefix, const TensorFile& part);
  TensorFile Part(const std::string& prefix) const;

  // The number of values in all arrays: a bound on the sizes that the metadata may claim.
  int64_t ValueCount() const;
  bool IsFinite() const;

  // Adds `format`, `format_version` and `checksum` to the stored metadata.
  std::string Encode(const FileFormat& format) const;
  // Checks all three and leaves them out of the result. Damage is DATA_LOSS.
  static absl::StatusOr<TensorFile> Decode(std::string_view bytes, const FileFormat& format);
  // Decode for a file; errors name it.
  static absl::StatusOr<TensorFile> Load(const fs::path& path, const FileFormat& format);
};

}  // namespace empower
