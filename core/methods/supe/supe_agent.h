#pragma once

#include <vector>

#include "core/methods/agent.h"
#include "core/methods/bonus/bonus.h"
#include "core/methods/novelty.h"
#include "core/methods/supe/skill_encoder.h"
#include "lib/nn/adam.h"
#include "lib/nn/step_runner.h"

namespace empower {

class SupeAgent final : public Agent {
 public:
  SupeAgent(const LearnerSettings& settings, const LearningProblem& problem, TensorRng& rng);

  void Update(const AgentBatch& batch, UpdateInfo update, TrainingThreads& threads) override;
  NamedTensors Tensors() const override;

 private:
  struct Decisions;

  Windows WindowsOf(const NamedTensors& in, int64_t rows) const;
  void Pretrain(const NamedTensors& in);

  Decisions DecisionsOf(const NamedTensors& in) const;
  // r + w e(s, u) + γ c Q̄(s′, g, u′) with one target critic, for novelty e and continuation c. It
  // also finds the gradients that fit e and c to the online rows.
  at::Tensor Targets(const NamedTensors& in, const Decisions& decisions,
                     Diagnostics& diagnostics) const;
  // mean [ α log π(u | s, g) − mean Q(s, g, u) − β min B(s, u) ],  u ~ π(s, g).
  at::Tensor ActorLoss(const NamedTensors& in, const Decisions& decisions,
                       Diagnostics& diagnostics) const;
  void Learn(const NamedTensors& in);

  Supe supe_;
  SkillModel skills_;  // The policy's.
  SkillEncoder encoder_;
  std::vector<Mlp> critics_;
  std::vector<Mlp> targets_;
  Mlp continuation_;  // The logit of an episode's going on after (s, g, u).
  Novelty novelty_;
  Bonus bonus_;
  Temperature temperature_;
  Adam skill_adam_;
  Adam adam_;
  StepRunner pretraining_runner_;
  StepRunner runner_;
  bool pretraining_ = true;
};

}  // namespace empower
