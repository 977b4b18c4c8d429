#pragma once

#include <ATen/core/Tensor.h>

#include <memory>

#include "core/estimator/cells/state_table.h"
#include "core/estimator/model_info.h"

namespace empower {

// The Ê to expect after an action, learned from the log's steps once Ê itself is fixed. It averages
// over whatever is random in them. Observations and actions are raw, with at least one row, and
// `estimate` is the one that it was made for. Const methods are thread-safe.
class Lookahead {
 public:
  virtual ~Lookahead() = default;

  // Whether `steps` may be more than 1.
  virtual bool holds_actions() const { return false; }
  // [rows]: the mean of the Ê to expect after each of `steps` steps with the same action. NaN for a
  // discrete action that the log does not have.
  virtual at::Tensor After(const Estimate& estimate, const at::Tensor& observations,
                           const at::Tensor& actions, int64_t steps) const = 0;
  // The action for which that is highest, as [rows, action size].
  virtual at::Tensor BestActions(const Estimate& estimate, const at::Tensor& observations,
                                 int64_t steps) const = 0;
  virtual void Name(NamedTensors& tensors) const = 0;

  void Save(TensorFile& file) const;
  // Null if the file has none. `estimate` is the file's own.
  static absl::StatusOr<std::shared_ptr<Lookahead>> Load(const TensorFile& file,
                                                         const ModelInfo& info,
                                                         const Estimate& estimate);
};

// For a table, from `gains` [states, choices]: the mean changes of Ê, or kUntried where the log
// never made a choice.
inline constexpr double kUntried = -100;
std::shared_ptr<Lookahead> TableLookahead(StateTable table, at::Tensor gains);

// [rows]: 0 for a one-hot row, and NaN for one of zeros.
inline at::Tensor NanIfNoChoice(const at::Tensor& one_hots) {
  return one_hots.sum(1).log_().mul_(0);
}

}  // namespace empower
