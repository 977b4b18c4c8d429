#pragma once

#include <vector>

#include "lib/nn/adam.h"
#include "lib/nn/step_runner.h"
#include "services/learner/methods/agent.h"
#include "services/learner/methods/bonus.h"
#include "services/learner/methods/novelty.h"
#include "services/learner/methods/skill_encoder.h"

namespace empower {

// SUPE (Wilcoxson et al., 2025). The offline updates learn skills z; after them those are frozen,
// and soft actor-critic learns to choose u = tanh z for the task's reward.
class SupeAgent final : public Agent {
 public:
  SupeAgent(const LearnerSettings& settings, const PolicySpec& spec, const Moments& moments,
            TensorRng& rng);

  void Update(const AgentBatch& batch, Moment moment, TrainingThreads& threads) override;
  NamedTensors Tensors() const override;

 private:
  struct Inputs;
  struct Decisions;

  Windows WindowsOf(const Inputs& in, int64_t rows) const;
  void Pretrain(const Inputs& in);

  Decisions DecisionsOf(const Inputs& in) const;
  // r + w e(s, u) + γ c Q̄(s′, g, u′) with one target critic, for novelty e and continuation c. It
  // also finds the gradients that fit e and c to the online rows.
  at::Tensor Targets(const Inputs& in, const Decisions& decisions, Readings& readings) const;
  // mean [ α log π(u | s, g) − mean Q(s, g, u) − β min B(s, u) ],  u ~ π(s, g).
  at::Tensor ActorLoss(const Inputs& in, const Decisions& decisions, Readings& readings) const;
  void Learn(const Inputs& in);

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
