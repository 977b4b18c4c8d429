#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/methods/method.h"

namespace empower {

// Contrastive reinforcement learning (Eysenbach et al., 2022).
struct Crl final : Method {
  int64_t embedding_size = 64;
  int64_t critic_heads = 1;
  std::string critic_loss = "softmax";
  double discount = 0.99;
  std::optional<double> stitching;
  double actor_discount = 1;
  double temperature = 0.1;
  double anchor_weight = 0.5;

  // `stitching`, or what suits the problem if that is automatic.
  double StitchingFor(const LearningProblem& problem) const;

  std::string name() const override { return "crl"; }
  void Bind(SettingsTable& table) override;
  void RequestFields(const LearnerSettings& learner, const PolicySpec& policy,
                     BatchPlan& plan) const override;
  std::unique_ptr<Agent> NewAgent(const LearnerSettings& learner, const LearningProblem& problem,
                                  TensorRng rng) const override;
};

}  // namespace empower
