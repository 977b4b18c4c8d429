#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "lib/agents/goal_network.h"
#include "lib/data/moments.h"
#include "lib/nn/runtime.h"
#include "services/learner/methods/readings.h"
#include "services/learner/settings.h"

namespace empower {

// Raw rows from replay, as replay.proto describes them. B is the batch size.
struct AgentBatch {
  at::Tensor observations;   // [B, observation size]
  at::Tensor actions;        // [B, action size]
  at::Tensor critic_goals;   // [B, goal columns]
  at::Tensor actor_goals;    // [B, goal columns]
  at::Tensor bonus_targets;  // [B], NaN where there is none yet.
  int64_t offline_rows = 0;

  // Only for the methods that ask for them.
  at::Tensor span_actions;       // [B, span × action size]
  at::Tensor span_observations;  // [B, span × observation size]
  at::Tensor span_steps;         // [B, 1]
  at::Tensor terminated;         // [B, 1]
  at::Tensor intents;            // [B, intent size]
};

// A method of learning a goal-reaching policy. Not thread-safe.
class Agent {
 public:
  struct Moment {
    uint64_t seed = 0;
    double progress = 0;  // Through the online updates; 0 for the offline ones before them.
  };

  virtual ~Agent() = default;

  // `batch` is on the CPU.
  virtual void Update(const AgentBatch& batch, Moment moment, TrainingThreads& threads) = 0;
  // All that an update depends on.
  virtual NamedTensors Tensors() const = 0;

  // The readings' means over the updates since the last call, or on the CPU over every eighth.
  std::map<std::string, double> TakeMeans() { return sums_.TakeMeans(); }
  // Whether its state is finite, and the readings since TakeMeans.
  bool IsFinite() const;

  // The actor that explores, and the slowly following copy that is evaluated.
  const GoalNetwork& policy() const { return policy_; }
  const GoalNetwork& averaged_policy() const { return averaged_; }

 protected:
  Agent(const LearnerSettings& settings, const PolicySpec& spec, const Moments& moments,
        TensorRng& rng);

  // Those of the two policies.
  NamedTensors PolicyTensors() const;

  LearnerSettings settings_;
  GoalNetwork policy_;
  GoalNetwork averaged_;
  ReadingSums sums_;
};

// The agent of `settings.method`. RND and SUPE need batches with online and offline rows.
std::unique_ptr<Agent> NewAgent(const LearnerSettings& settings, const PolicySpec& spec,
                                const Moments& moments, TensorRng rng);

}  // namespace empower
