#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "core/estimator/cells/future_cells.h"
#include "core/estimator/estimate.h"

namespace empower {

// The default model where states and actions are few enough to list. A state that is not listed
// gets the answers of the nearest one that is.
struct StateTable final : Estimate {
  // Of the sizes in `info`, for a stored model to fill.
  explicit StateTable(const ModelInfo& info);

  at::Tensor Empowerment(const at::Tensor& observations) const override;
  at::Tensor SkillActions(const at::Tensor& observations, const at::Tensor& skills) const override;
  at::Tensor Cells(const at::Tensor& observations) const override {
    return cells.Shares(observations);
  }
  bool Lacks(std::span<const float> state) const override;
  int64_t slice_states() const override { return 1024; }
  void Name(NamedTensors& tensors) const override;

  // The number of a state, or −1 if it is not listed.
  int64_t Find(std::span<const float> state) const;
  // The number of each row's state, or of the nearest.
  at::Tensor Nearest(const at::Tensor& observations) const;

  FutureCells cells;
  at::Tensor states;   // [S, observation size], in ascending order.
  at::Tensor values;   // [S]
  at::Tensor choices;  // [M, action size]
  at::Tensor chosen;   // [S, K]: the number of each skill's choice.
};

}  // namespace empower
