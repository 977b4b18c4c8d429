#pragma once

#include <string>

#include "lib/base/json.h"
#include "lib/base/settings.h"
#include "lib/data/tensor_file.h"

namespace empower {

// A metadata entry that holds JSON.
template <typename T>
absl::StatusOr<T> MetadataAs(const TensorFile& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) return Invalid("the metadata has no '", key, "'");
  return Within(key, ParseJson<T>(found->second));
}

// The entry "settings", which holds SettingValues as JSON.
template <typename Settings>
absl::StatusOr<Settings> MetadataAsSettings(const TensorFile& file) {
  ASSIGN_OR_RETURN(const SettingValues values, MetadataAs<SettingValues>(file, "settings"));
  return SettingsFrom<Settings>(values);
}

}  // namespace empower
