#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string_view>

#include "core/estimator/settings.h"
#include "core/estimator/verdict.h"
#include "lib/nn/runtime.h"
#include "lib/nn/tensors.h"

namespace empower {

// What every kind of model answers queries with. Observations are raw, [rows, observation size],
// with at least one row. Const methods are thread-safe.
class Estimate {
 public:
  virtual ~Estimate() = default;

  // Ê as [rows]; NaN for a row that is not finite or far too large.
  virtual at::Tensor Empowerment(const at::Tensor& observations) const = 0;
  // The action of skill `skills[i]` in row i, in the data's units; NaN as above.
  virtual at::Tensor SkillActions(const at::Tensor& observations,
                                  const at::Tensor& skills) const = 0;
  // Each row's share in the futures that Ê tells apart, [rows, cells]. Undefined if there are none
  // to count.
  virtual at::Tensor Cells(const at::Tensor& /*observations*/) const { return {}; }
  // True if the model lists its states, and this is not one of them.
  virtual bool Lacks(std::span<const float> /*state*/) const { return false; }
  // The states that one thread takes at a time: enough to make the overhead small, and few enough
  // that a modest batch is spread over the cores.
  virtual int64_t slice_states() const { return 32; }

  virtual void Name(NamedTensors& tensors) const = 0;
};

class Lookahead;
struct Dataset;
struct ModelInfo;

// Trains an Estimate. An update's randomness follows from the seed and its number, so a restored
// trainer continues exactly as the saved one would have.
class EstimateTrainer {
 public:
  struct Losses {
    double value = 0;
    double policy = 0;
    double cloning_weight = 0;
  };

  virtual ~EstimateTrainer() = default;

  virtual void Update(int64_t number, TrainingThreads& threads) = 0;
  // The losses that the last update started from; 0 for those that a model does not have.
  virtual Losses LastLosses() const = 0;
  virtual const Estimate& estimate() const = 0;
  virtual Verdict Judge() const = 0;
  // Makes the estimate quicker to query if it can, and says so in `info`. No update may follow.
  virtual void Distil(const Dataset& /*data*/, ModelInfo& /*info*/,
                      const std::stop_token& /*stop*/) {}
  // Null if it has to be fitted.
  virtual std::shared_ptr<Lookahead> ExactLookahead() const { return nullptr; }

  // The estimate's tensors and, under "training.", all else that an update depends on.
  virtual NamedTensors Tensors() const = 0;
};

// Where a model runs. Only the Gaussian one gains from a GPU, so "auto" wakes none for the others.
inline absl::StatusOr<at::Device> DeviceFor(const EstimatorSettings& settings,
                                            std::string_view name) {
  if (settings.is_gaussian()) return ChooseDevice(name);
  if (name != "auto") RETURN_IF_ERROR(ChooseDevice(name).status());
  return at::Device(at::kCPU);
}

// [rows, 1]: NaN for a row whose square is not finite, else 0. Adding it to a result keeps a clip
// or a look-up from hiding a bad state.
inline at::Tensor NanIfBad(const at::Tensor& rows) { return rows.square().sum(1, true).mul_(0); }

}  // namespace empower
