#pragma once

#include <vector>

#include "core/methods/agent.h"
#include "core/methods/bonus/bonus.h"
#include "lib/base/random.h"
#include "lib/nn/adam.h"
#include "lib/nn/step_runner.h"

namespace empower {

class ContrastiveAgent : public Agent {
 public:
  ContrastiveAgent(const LearnerSettings& settings, const LearningProblem& problem, TensorRng& rng);

  void Update(const AgentBatch& batch, UpdateInfo update, TrainingThreads& threads) final;
  NamedTensors Tensors() const override;

 protected:
  // A batch as the networks take it.
  struct Features {
    at::Tensor states;
    at::Tensor goals;  // The actor's.
    at::Tensor taken;  // The states with their recorded actions.
  };

  // The parts of an update, which a method that builds on CRL extends. `in` holds the inputs.
  virtual NamedTensors InputsOf(const AgentBatch& batch, UpdateInfo update, TensorRng& rng) const;
  // f₀(s, a, g), −w AnchorLoss and β min B(s, a), for `actions` a ~ π(s, g).
  virtual std::vector<ObjectiveTerm> ActorTerms(const NamedTensors& in, const Features& features,
                                                const at::Tensor& actions,
                                                Diagnostics& diagnostics) const;
  // What finds the gradients. The arguments must outlive the tasks.
  virtual std::vector<UpdateTask> Tasks(const NamedTensors& in, const Features& features);
  virtual void ApplyGradients();

 private:
  at::Tensor Stitched(const at::Tensor& observations, const at::Tensor& goals, Rng& rng) const;

  Crl crl_;
  double stitching_;
  std::vector<Mlp> phis_;
  std::vector<Mlp> psis_;
  Bonus bonus_;
  Adam adam_;
  StepRunner runner_;
};

}  // namespace empower
