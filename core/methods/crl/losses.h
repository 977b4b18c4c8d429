#pragma once

#include <ATen/core/Tensor.h>

// CRL's losses, as functions of network outputs. B is the batch size.
namespace empower {

// f(s_i, a_i, g_j) = φ_i · ψ_j / √d for φ and ψ [B, d], as [B, B].
at::Tensor PairLogits(const at::Tensor& phi, const at::Tensor& psi);

// The mean binary cross-entropy over all pairs, with the diagonal positive.
at::Tensor BinaryContrastiveLoss(const at::Tensor& logits);

// mean over i of [ L_i − f_ii + 0.01 L_i² ], where L_i = ln Σ_j exp f_ij: InfoNCE, with a penalty
// that pins down each row's free offset.
at::Tensor SoftmaxContrastiveLoss(const at::Tensor& logits);

// Behaviour cloning: mean ‖a_π − a‖² for actions [B, action size]. It covers online rows too: left
// free there, the actor follows the critic's errors in just the states that it visits.
at::Tensor AnchorLoss(const at::Tensor& chosen, const at::Tensor& recorded);

}  // namespace empower
