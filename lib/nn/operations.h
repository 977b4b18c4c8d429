#pragma once

#include <ATen/core/Tensor.h>

// Differentiable operations that take most of a loss's time. Each has a CPU kernel and, for other
// devices, a form in LibTorch's own operations.
namespace empower {

// Whether operations on `x` use this project's CPU kernels.
bool UsesKernels(const at::Tensor& x);

// While it lives the whole process uses the plain forms, so that a CPU runs what a GPU would.
struct WithoutKernels {
  WithoutKernels();
  WithoutKernels(const WithoutKernels&) = delete;
  ~WithoutKernels();
};

// a_i · b_j for a [m, d] and b [n, d], as [m, n].
at::Tensor InnerProducts(const at::Tensor& a, const at::Tensor& b);
// The matrix product of each pair, for constants a [count, m, k] and b [count, k, n].
at::Tensor Products(const at::Tensor& a, const at::Tensor& b);

// These reduce [rows, width] to [rows].
// Σ ln(1 + eˣ)
at::Tensor SumSoftplus(const at::Tensor& x);
// ln Σ eˣ
at::Tensor LogSumExp(const at::Tensor& x);
// Σ ℓ(x), where ℓ(x) = eˣ − x up to x = 5 and its tangent beyond.
at::Tensor SumExponentialLoss(const at::Tensor& x);

}  // namespace empower
