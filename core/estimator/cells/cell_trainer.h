#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>

#include "core/estimator/cells/cell_networks.h"
#include "core/estimator/cells/segments.h"
#include "core/estimator/cells/training_log.h"
#include "core/estimator/estimate.h"
#include "lib/base/status.h"
#include "lib/nn/adam.h"

namespace empower {

// Learns the futures of fixed skills by temporal differences. Each skill learns from the logged
// steps that agree with it, and follows the log for as long as they do.
class CellTrainer final : public EstimateTrainer {
 public:
  // Tests for control, cuts the future into cells and fits the skills. Sets `info.layout` and
  // `info.verdict.control`.
  static absl::StatusOr<std::unique_ptr<CellTrainer>> Prepare(const Dataset& data,
                                                              const TrainingLog& log,
                                                              ModelInfo& info,
                                                              const std::stop_token& stop);
  // Where the training in `file`, of the sizes in `info`, left off.
  static absl::StatusOr<std::unique_ptr<CellTrainer>> Resume(const TrainingLog& log,
                                                             const ModelInfo& info,
                                                             const TensorFile& file);

  CellTrainer(TrainingLog log, const ModelInfo& info, CellNetworks networks, TensorRng& rng);

  void Update(int64_t number, TrainingThreads& threads) override;
  Losses LastLosses() const override { return {.value = error_}; }
  const Estimate& estimate() const override { return networks_; }
  Verdict Judge() const override;
  NamedTensors Tensors() const override;

 private:
  void Step(int64_t number);
  // The model's one-step occupancy of the cells around each state, Q − γ V′, over the occupancy
  // that the held-out steps really have there. It is 1 for a model that fits them.
  double Prediction(const Segments& held) const;

  TrainingLog log_;  // Rebalanced.
  EstimatorSettings settings_;
  uint64_t seed_;
  bool control_;
  CellNetworks networks_;  // Its futures are an average of `learner_` over recent updates.
  FutureNetwork learner_;
  FutureNetwork target_;
  FutureNetwork earlier_;  // An average that reaches further back, to see whether Ê has settled.
  Adam adam_;
  int64_t round_number_ = -1;
  Segments round_;
  double error_ = 0;
};

}  // namespace empower
