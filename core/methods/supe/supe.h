#pragma once

#include <cstdint>
#include <string>

#include "core/methods/method.h"

namespace empower {

// SUPE (Wilcoxson et al., 2025). The offline updates learn skills z; after them those are frozen,
// and soft actor-critic learns to choose u = tanh z for the task's reward.
struct Supe final : Method {
  int64_t skill_size = 8;
  int64_t skill_steps = 4;
  int64_t pretraining_updates = 5000;
  int64_t pretraining_rows = 128;
  int64_t encoder_width = 64;
  double kl_weight = 0.1;
  int64_t prior_steps = 5000;

  int64_t width = 128;
  int64_t critics = 2;
  double discount = 0.995;
  double polyak = 0.05;
  double temperature = 0.05;  // At first.
  double novelty_weight = 8;
  int64_t novelty_width = 64;

  std::string name() const override { return "supe"; }
  void Bind(SettingsTable& table) override;
  absl::Status Validate(const LearnerSettings& learner, double skill_share) const override;
  void OverrideWarmUp(WarmUp& warm_up) const override;
  void OverridePolicy(PolicySpec& policy) const override;
  void RequestFields(const LearnerSettings& learner, const PolicySpec& policy,
                     BatchPlan& plan) const override;
  std::unique_ptr<Agent> NewAgent(const LearnerSettings& learner, const LearningProblem& problem,
                                  TensorRng rng) const override;
};

}  // namespace empower
