#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/estimator/model_info.h"
#include "lib/base/files.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"

namespace empower {

class Estimate;
class Lookahead;

// A trained estimator. Immutable, thread-safe and cheap to copy. It takes raw observations.
class Model {
 public:
  static absl::StatusOr<Model> Load(const fs::path& path, std::string_view device = "auto");
  static absl::StatusOr<Model> FromFile(const TensorFile& file, std::string_view device);

  // Ê of each row, in nats; large inputs use all cores. A wrong width, or a row whose values are
  // not finite or overflow the networks, is INVALID_ARGUMENT. Errors count rows from `first_row`.
  absl::StatusOr<std::vector<float>> Empowerment(const Matrix& states, int64_t first_row = 0) const;
  // Ê of whole rows of the right width, on the calling thread alone. A bad row gives NaN.
  std::vector<float> Score(std::span<const float> states) const;

  // The action of skill `skills[i]` in row i, without noise and in the data's units.
  absl::StatusOr<Matrix> SkillActions(const Matrix& states,
                                      const std::vector<int64_t>& skills) const;

  // The Ê to expect after row i's action in its state; if the action is held for more `steps`, the
  // mean after each. A continuous action is clipped to the data's range. In these two, 0 steps asks
  // for the default, here 1. They are FAILED_PRECONDITION for a model that was trained without
  // them.
  absl::StatusOr<std::vector<float>> EmpowermentAfter(const Matrix& states, const Matrix& actions,
                                                      int64_t steps = 0) const;
  // For each state, the action for which that is highest. The default is 5 steps, since one seldom
  // shows where a force leads. A table looks only one step ahead. It is CANCELLED once `abandoned`,
  // which any thread may call, is true.
  absl::StatusOr<Matrix> BestActions(const Matrix& states, int64_t steps = 0,
                                     const std::function<bool()>& abandoned = nullptr) const;

  // Each row's share in each of the futures that Ê tells apart. The Gaussian model has none to
  // count.
  bool has_cells() const { return !info_.settings.is_gaussian(); }
  Matrix Cells(const Matrix& states) const;

  // Whether the training data has nothing near this state.
  bool IsOutOfDistribution(std::span<const float> state) const;

  // How many states to give Score at a time.
  int64_t slice_states() const;
  const ModelInfo& info() const { return info_; }
  // All that it was made from, including what a longer training needs.
  const TensorFile& file() const { return *file_; }
  // A digest of the weights that give Ê and the skills.
  const std::string& id() const { return id_; }

 private:
  absl::Status CheckWidth(const Matrix& states) const;
  absl::Status CheckLooksAhead(int64_t steps) const;

  ModelInfo info_;
  std::string id_;
  std::shared_ptr<const TensorFile> file_;
  std::shared_ptr<const Estimate> estimate_;
  std::shared_ptr<const Lookahead> lookahead_;  // May be null.
};

// INVALID_ARGUMENT naming the first state whose result is NaN. Each state has `width` results.
absl::Status CheckResults(std::span<const float> results, int64_t width = 1, int64_t first_row = 0);

}  // namespace empower
