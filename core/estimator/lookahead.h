#pragma once

#include <ATen/core/Tensor.h>

#include <memory>
#include <stop_token>

#include "core/estimator/cells/state_table.h"
#include "core/estimator/model_info.h"
#include "lib/data/dataset.h"

namespace empower {

// The Ê to expect one step after an action, learned from the log's steps once Ê itself is fixed. It
// needs no model of the dynamics, and averages over whatever is random in them. Observations and
// actions are raw, with at least one row. Const methods are thread-safe.
class Lookahead {
 public:
  virtual ~Lookahead() = default;

  // E[Ê(s′) | s, a] − Ê(s), as [rows]. NaN for a discrete action that the log does not have.
  virtual at::Tensor Gains(const at::Tensor& observations, const at::Tensor& actions) const = 0;
  // The action with the highest gain, as [rows, action size].
  virtual at::Tensor BestActions(const at::Tensor& observations) const = 0;
  virtual void Name(NamedTensors& tensors) const = 0;

  void Save(TensorFile& file) const;
  // Null if the file has none. `estimate` is the file's own.
  static absl::StatusOr<std::shared_ptr<Lookahead>> Load(const TensorFile& file,
                                                         const ModelInfo& info,
                                                         const Estimate& estimate);
};

// For a table, from `gains` [states, choices], which are kUntried where the log never made a
// choice.
inline constexpr double kUntried = -100;
std::shared_ptr<Lookahead> TableLookahead(StateTable table, at::Tensor gains);

// Fits a network to the changes of `estimate` over the data's steps.
absl::StatusOr<std::shared_ptr<Lookahead>> FitLookahead(const Dataset& data, const ModelInfo& info,
                                                        const Estimate& estimate,
                                                        const std::stop_token& stop);

}  // namespace empower
