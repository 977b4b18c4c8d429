#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/replay/batch.h"
#include "lib/agents/goal_policy.h"
#include "lib/base/settings.h"
#include "lib/base/status.h"
#include "lib/data/moments.h"

namespace empower {

class Agent;
class TensorRng;
struct LearnerSettings;

// What an agent is told of its task and of the offline data.
struct LearningProblem {
  PolicySpec policy;
  Moments observations;
  double offline_episode_steps = 0;  // The mean length of an offline episode.
  bool moves_object = false;         // Whether a goal is an object's place, not the agent's.
};

// What comes before a run's first online update.
struct WarmUp {
  int64_t offline_updates = 0;
  int64_t env_steps = 0;
};

// A way of learning a goal-reaching policy. Its members are its own settings, and `learner` holds
// those that all methods share. To add one, give it a folder and list it in settings.h.
class Method {
 public:
  virtual ~Method() = default;

  // As in `--method`.
  virtual std::string name() const = 0;
  // A key that starts with the method's name concerns only its own runs.
  virtual void Bind(SettingsTable& table) = 0;
  // `skill_share` is that of the actors.
  virtual absl::Status Validate(const LearnerSettings& /*learner*/, double /*skill_share*/) const {
    return absl::OkStatus();
  }

  // These change what the shared settings give, where the method needs something else.
  virtual void OverrideWarmUp(WarmUp& /*warm_up*/) const {}
  virtual void OverridePolicy(PolicySpec& /*policy*/) const {}
  // Asks for what it needs besides each row's observation, action and bonus target.
  virtual void RequestFields(const LearnerSettings& learner, const PolicySpec& policy,
                             BatchPlan& plan) const = 0;

  virtual std::unique_ptr<Agent> NewAgent(const LearnerSettings& learner,
                                          const LearningProblem& problem, TensorRng rng) const = 0;
};

}  // namespace empower
