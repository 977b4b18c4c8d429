#pragma once

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <stop_token>

#include "core/estimator/cells/training_log.h"
#include "core/estimator/estimate.h"
#include "lib/base/progress.h"
#include "lib/nn/mlp.h"

namespace empower {

// What the short fits before and after the futures' training share.
struct Fitting {
  static constexpr double kLearningRate = 3e-3;

  const TrainingLog& log;
  const EstimatorSettings& settings;
  TensorRng& rng;
  Progress& progress;
  std::stop_token stop;

  // Trains `network` with Adam and a step size that falls to 0. `loss` takes the update's number.
  // A stop ends it early, which the caller must check for.
  void Minimise(const Mlp& network, int64_t updates, const std::function<at::Tensor(int64_t)>& loss,
                double learning_rate = kLearningRate) const;
  // The same on batches of the log's training rows, which `loss` takes.
  void Regress(const Mlp& network, int64_t updates,
               const std::function<at::Tensor(const at::Tensor&)>& loss) const;
  // The same by least squares, on batches of these rows.
  void Regress(const Mlp& network, int64_t updates, const at::Tensor& inputs,
               const at::Tensor& targets, double learning_rate = kLearningRate) const;
  // `wanted`, or fewer if that many of the log's states would take much memory.
  int64_t AtMost(int64_t wanted) const {
    return std::min(wanted, (1 << 24) / log.observations.size(1));
  }
  // Ê of many states as [rows], on the training's cores. After a stop the rest are 0.
  at::Tensor Score(const Estimate& estimate, const at::Tensor& observations) const;
};

// The numbers of steps after which an action's effect is looked for.
inline constexpr std::array<int64_t, 3> kLags = {1, 4, 16};

// How far the log moves after each of kLags, in the coordinates that `place` gives to observations.
class Displacements {
 public:
  using Place = std::function<at::Tensor(const at::Tensor&)>;

  Displacements(const Fitting& fitting, Place place);

  // [rows, lags × coordinates], each in units of its usual size when it is not 0, and clipped.
  at::Tensor operator()(const at::Tensor& rows) const;

  // [lags × coordinates]: the factors that give those units.
  const at::Tensor& scale() const { return scale_; }

 private:
  at::Tensor Raw(const at::Tensor& rows) const;

  const TrainingLog& log_;
  Place place_;
  at::Tensor scale_;
};

}  // namespace empower
