#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "services/estimator/model_info.h"

namespace empower {

struct SkillNetworks;

// A trained estimator. Immutable, thread-safe and cheap to copy. It takes raw observations.
class Model {
 public:
  static absl::StatusOr<Model> Load(const fs::path& path, std::string_view device = "auto");
  static absl::StatusOr<Model> FromFile(const TensorFile& file, std::string_view device);

  // Ê of each row, in nats; large inputs use all cores. A wrong width, or a row whose values are
  // not finite or overflow the networks, is INVALID_ARGUMENT. Errors count rows from `first_row`.
  absl::StatusOr<std::vector<float>> Empowerment(const Matrix& states, int64_t first_row = 0) const;
  // The action of skill `skills[i]` in row i, without noise. The sizes must be right.
  Matrix SkillActions(const Matrix& states, const std::vector<int64_t>& skills) const;

  const ModelInfo& info() const { return info_; }
  // The file's checksum.
  const std::string& id() const { return id_; }

 private:
  ModelInfo info_;
  std::string id_;
  std::shared_ptr<const SkillNetworks> networks_;
};

}  // namespace empower
