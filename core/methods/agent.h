#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <map>
#include <string>

#include "core/methods/diagnostics.h"
#include "core/methods/objective_term.h"
#include "core/methods/settings.h"
#include "lib/agents/goal_network.h"
#include "lib/nn/runtime.h"

namespace empower {

// A Batch as tensors on the CPU, each [rows, width].
struct AgentBatch {
  // `batch` must outlive the result.
  static AgentBatch Viewing(const Batch& batch);

  bool has_online_rows() const { return offline_rows < fields.at("actions").size(0); }

  NamedTensors fields;
  int64_t offline_rows = 0;  // They come first.
};

struct UpdateInfo {
  uint64_t seed = 0;
  double progress = 0;  // Through the online updates; 0 for the offline ones before them.
};

// The networks and the optimiser of a Method. Not thread-safe.
class Agent {
 public:
  virtual ~Agent() = default;

  virtual void Update(const AgentBatch& batch, UpdateInfo update, TrainingThreads& threads) = 0;
  // All that an update depends on.
  virtual NamedTensors Tensors() const = 0;

  // The diagnostics' means over the updates since the last call, or on the CPU over every eighth.
  std::map<std::string, double> TakeMeans() { return diagnostics_.TakeMeans(); }
  // Whether its state is finite, and the diagnostics since TakeMeans.
  bool IsFinite() const;

  // The actor that explores, and the slowly following copy that is evaluated.
  const GoalNetwork& policy() const { return policy_; }
  const GoalNetwork& averaged_policy() const { return averaged_; }

 protected:
  Agent(const LearnerSettings& settings, const LearningProblem& problem, double first_temperature,
        TensorRng& rng);

  // mean α log π less the sum of `terms`, for the actor's `draw`. The critic's term comes first.
  at::Tensor ActorLoss(const SquashedGaussian::Sample& draw,
                       const std::vector<ObjectiveTerm>& terms, Diagnostics& diagnostics) const;
  // Those of the two policies and the temperature.
  NamedTensors PolicyTensors() const;

  LearnerSettings settings_;
  GoalNetwork policy_;
  GoalNetwork averaged_;
  Temperature temperature_;
  DiagnosticMeans diagnostics_;
};

}  // namespace empower
