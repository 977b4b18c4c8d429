#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

// The last layer of the futures' network: for each of K skills, a softmax over C cells of a linear
// map of d hidden values. It is worked a skill at a time, which keeps it in the cache.
namespace empower {

// The skills' view of n states. All tensors are contiguous.
struct SkillView {
  at::Tensor heads;      // [K, d, C]
  at::Tensor hidden;     // [n, M, d], for each move.
  at::Tensor policy;     // [n, K, M]
  at::Tensor log_reach;  // [n, C], added to the logits.
};

// V_z = softmax( (Σ_m policy[z, m] hidden[m]) heads[z] + log_reach ), as [K, n, C].
at::Tensor SkillFutures(const SkillView& view);

// n logged steps. The one after step i is i + `stride`, if that is below n.
struct LoggedSteps {
  int64_t stride = 0;
  at::Tensor hidden;     // [n, d], for the state and the logged action.
  at::Tensor log_reach;  // [n, C]
  at::Tensor arrival;    // [n, C]: the next state's shares in the cells.
  at::Tensor discount;   // [n]: γ, or 0 into a dead end.
  at::Tensor trace;      // [n, K]: how far each skill agrees with the step after this one.
  at::Tensor weight;     // [n, K]
};

struct FutureGradients {
  at::Tensor of_heads;
  at::Tensor of_hidden;
  double error = 0;  // Σ weight ‖Q − G‖²
};

// The gradients of Σ weight × cross-entropy(G, Q), for Q_z = softmax(hidden heads[z] + log_reach),
//
//   G_i = (1 − discount) arrival + discount ((1 − trace) V_i + trace G of the step after),
//
// where V are the futures of `next`, the states that the steps lead to.
FutureGradients TemporalDifferences(const at::Tensor& heads, const LoggedSteps& steps,
                                    const SkillView& next);

}  // namespace empower
