#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <string>

#include "core/estimator/cells/distilled.h"
#include "core/estimator/cells/future_heads.h"
#include "core/estimator/cells/skill_set.h"
#include "core/estimator/estimate.h"
#include "lib/nn/mlp.h"

namespace empower {

// Q_z(cell | s, a): where each skill's discounted future lies after an action. Like a tensor it is
// a handle.
struct FutureNetwork {
  FutureNetwork(const EstimatorSettings& settings, const SkillSet& skills, TensorRng& rng);

  // An independent, constant copy.
  FutureNetwork Clone() const;
  void MoveTowards(const FutureNetwork& other, double rate);
  void Name(const std::string& name, NamedTensors& tensors) const;

  Mlp trunk;         // [context, effect] -> d hidden values.
  at::Tensor heads;  // [K, d, C]
};

// The default model: skills, and their futures as distributions over cells.
struct CellNetworks final : Estimate {
  // Of the sizes in `info`, for a stored model to fill.
  CellNetworks(const ModelInfo& info, TensorRng& rng);
  CellNetworks(const ModelInfo& info, SkillSet skill_set, at::Tensor cell_reach, TensorRng& rng);

  at::Tensor Empowerment(const at::Tensor& observations) const override;
  at::Tensor SkillActions(const at::Tensor& observations, const at::Tensor& chosen) const override;
  at::Tensor Cells(const at::Tensor& observations) const override {
    return skills.cells.Shares(observations);
  }
  int64_t slice_states() const override { return distilled ? 256 : Estimate::slice_states(); }
  void Name(NamedTensors& tensors) const override;

  // [n, C]: far below 0 for the cells to which no chain of logged steps leads from a state.
  at::Tensor LogReach(const at::Tensor& context) const;
  // The states with these Options and this policy, as `network` sees them.
  SkillView ViewOf(const FutureNetwork& network, const at::Tensor& context,
                   const at::Tensor& effects, const at::Tensor& policy) const;

  SkillSet skills;
  at::Tensor reach;  // CellGraph::Reach
  FutureNetwork futures;
  std::optional<Distilled> distilled;  // Gives Ê in their place, once training has ended.
};

}  // namespace empower
