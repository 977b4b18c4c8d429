#pragma once

#include <optional>
#include <vector>

#include "lib/base/random.h"
#include "lib/nn/adam.h"
#include "lib/nn/step_runner.h"
#include "services/learner/methods/agent.h"
#include "services/learner/methods/bonus.h"
#include "services/learner/methods/curiosity.h"

namespace empower {

// Contrastive reinforcement learning, with RND if that is the method.
class ContrastiveAgent final : public Agent {
 public:
  ContrastiveAgent(const LearnerSettings& settings, const PolicySpec& spec, const Moments& moments,
                   TensorRng& rng);

  void Update(const AgentBatch& batch, Moment moment, TrainingThreads& threads) override;
  NamedTensors Tensors() const override;

 private:
  struct Inputs;

  at::Tensor Stitched(const AgentBatch& batch, const at::Tensor& goals, Rng& rng) const;
  // mean [ α log π(a | s, g) − f₀(s, a, g) − β min B(s, a) ] + w AnchorLoss,  a ~ π(s, g), and with
  // RND − β_rnd min Q_r(s, a) over the online rows. `states` and `goals` are features.
  at::Tensor ActorLoss(const Inputs& in, const at::Tensor& states, const at::Tensor& goals,
                       Readings& readings) const;
  void Step(const Inputs& in);

  std::vector<Mlp> phis_;
  std::vector<Mlp> psis_;
  Bonus bonus_;
  std::optional<Curiosity> curiosity_;
  Temperature temperature_;
  Adam adam_;
  StepRunner runner_;
};

}  // namespace empower
