#pragma once

#include <cstdint>

// The CPU arithmetic behind operations.h, on row-major float32 memory.
namespace empower::kernels {

// Reduces x [rows, width] to y [rows], and gives dy/dx in `slope` [rows, width].
using RowKernel = void (*)(const float* x, int64_t rows, int64_t width, float* y, float* slope);

// Σ ln(1 + eˣ)
void SumSoftplus(const float* x, int64_t rows, int64_t width, float* y, float* slope);
// ln Σ eˣ
void LogSumExp(const float* x, int64_t rows, int64_t width, float* y, float* slope);
// Σ ℓ(x), where ℓ(x) = eˣ − x up to x = 5 and its tangent beyond.
void SumExponentialLoss(const float* x, int64_t rows, int64_t width, float* y, float* slope);

// Σ ln x over all of x, whose values must be positive.
float SumLog(const float* x, int64_t count);
// Turns x into eˣ, and returns how many of its values were beyond ±`limit`.
float Exponentiate(float* x, int64_t count, float limit);

// Draws from a squashed Gaussian, element by element: every pointer is [count]. It gives each
// action and its log density, and turns `log_deviation` into the draw's derivative by it.
void Squash(const float* mean, float* log_deviation, const float* noise, int64_t count,
            float* action, float* log_density);

}  // namespace empower::kernels
