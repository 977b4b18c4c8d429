#pragma once

#include <cstdint>
#include <string>

#include "core/methods/method.h"

namespace empower {

// CRL whose actor also seeks novelty, as random network distillation measures it.
struct Rnd final : Method {
  double weight = 0.2;
  int64_t width = 128;
  int64_t depth = 2;
  int64_t outputs = 64;
  double learning_rate = 3e-4;
  double polyak = 0.02;
  int64_t memory = 200;

  std::string name() const override { return "rnd"; }
  void Bind(SettingsTable& table) override;
  absl::Status Validate(const LearnerSettings& learner, double skill_share) const override;
  void RequestFields(const LearnerSettings& learner, const PolicySpec& policy,
                     BatchPlan& plan) const override;
  std::unique_ptr<Agent> NewAgent(const LearnerSettings& learner, const LearningProblem& problem,
                                  TensorRng rng) const override;
};

}  // namespace empower
