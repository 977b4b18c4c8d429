#pragma once

#include <ATen/core/Tensor.h>

// The estimator's objective, as functions of embeddings. B is the batch size, d the embedding size.
namespace empower {

// log density[i, j] = −‖φ_i − ψ_j‖² / d, for φ and ψ [B, d]: row i's future is row j's state.
at::Tensor LogDensity(const at::Tensor& phi, const at::Tensor& psi);

// mean ℓ(log target − log prediction), where ℓ(x) = eˣ − x up to x = 5 and its tangent beyond.
// Its minimiser is the mean of the targets, not of their logarithms.
at::Tensor MeanMatchingLoss(const at::Tensor& log_prediction, const at::Tensor& log_target);

// L_Q = ℓ( Q(s⁺ | s, a, z), γ V̄(s⁺ | s′, z) ) + ℓ( Q(s | s, a, z), 1 − γ + γ V̄(s | s′, z) ).
// Both arguments are [B, B] log densities; the second term uses their diagonals.
at::Tensor QLoss(const at::Tensor& log_q, const at::Tensor& log_next_v, double discount);

// g_z = K ∂Ê/∂u_z = u_z − E over y ~ N(u_z, I) of Σ_z′ softmax(−½ ‖y − u_z′‖²) u_z′.
//
//   u [states, K, d]; skills [states, Z], the z that are wanted; noise [states, M, d], standard
//   normal and used with both signs. Returns [states, Z, d].
at::Tensor EmpowermentGradient(const at::Tensor& u, const at::Tensor& skills,
                               const at::Tensor& noise);

}  // namespace empower
