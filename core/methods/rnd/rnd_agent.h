#pragma once

#include <vector>

#include "core/methods/crl/contrastive_agent.h"
#include "core/methods/novelty.h"
#include "lib/nn/running_moments.h"

namespace empower {

// What RND adds to CRL: twin critics Q_r(s, a) of the novelty of the next state. They see only
// online rows, which are the last of a batch. Until there are any, their losses have a weight of 0.
class RndAgent final : public ContrastiveAgent {
 public:
  RndAgent(const LearnerSettings& settings, const LearningProblem& problem, TensorRng& rng);

  NamedTensors Tensors() const override;

 private:
  NamedTensors InputsOf(const AgentBatch& batch, UpdateInfo update, TensorRng& rng) const override;
  // With β_rnd min Q_r(s, a) over the online rows.
  std::vector<ObjectiveTerm> ActorTerms(const NamedTensors& in, const Features& features,
                                        const at::Tensor& actions,
                                        Diagnostics& diagnostics) const override;
  std::vector<UpdateTask> Tasks(const NamedTensors& in, const Features& features) override;
  void ApplyGradients() override;

  at::Tensor Online(const at::Tensor& rows) const {
    return rows.slice(0, -settings_.online_rows());
  }
  // Finds the gradients of the novelty's error e and of Σ (Q_r(s, a) − r − γ min Q̄_r(s′, a′))²,
  // where r is e over the running deviation of its discounted sum.
  void FitNovelty(const NamedTensors& in, const Features& features, Diagnostics& diagnostics);

  Rnd rnd_;
  Novelty novelty_;
  std::vector<Mlp> critics_;
  std::vector<Mlp> targets_;
  Adam novelty_adam_;
  Adam critic_adam_;
  RunningMoments observations_;
  at::Tensor error_sums_;  // [online rows, 1], discounted from one batch to the next.
  RunningMoments error_sum_moments_;
};

}  // namespace empower
