#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/zeros.h>

#include <optional>
#include <vector>

#include "core/estimator/cells/fitting.h"
#include "core/estimator/estimate.h"
#include "lib/nn/scaler.h"

namespace empower {

// One small network that gives a trained model's Ê, at a small part of the cost of working it out
// from every skill's futures.
class Distilled {
 public:
  // Of the sizes in `info`, for a stored model to fill.
  Distilled(const ModelInfo& info, TensorRng& rng);
  // Nothing if it cannot match `full` on logged states, held-out ones and dead ends, or after a
  // stop. `observations` are the log's moments.
  static std::optional<Distilled> Fit(const Estimate& full, const ModelInfo& info,
                                      const Moments& observations, const Fitting& fitting);
  static int64_t Updates(const EstimatorSettings& settings);

  // As in Estimate.
  at::Tensor Empowerment(const at::Tensor& observations) const;
  void Name(NamedTensors& tensors) const;

 private:
  at::Tensor Features(const at::Tensor& observations) const;

  std::vector<int64_t> fine_columns_;  // Those that get Fourier features.
  int64_t octaves_;
  double most_nats_;
  Scaler scaler_;
  Mlp network_;
  // The network gives Ê as a number of deviations from its mean, so a constant one is exact.
  at::Tensor mean_ = at::zeros({});
  at::Tensor deviation_ = at::zeros({});
};

}  // namespace empower
