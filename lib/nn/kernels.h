#pragma once

#include <cstdint>

// The CPU arithmetic of dense layers and losses, on row-major float32 memory. The instruction set
// is chosen at run time. Mlp::Plain and operations.cc have the same mathematics in LibTorch
// operations.
namespace empower::kernels {

enum class Layout : char { kAsStored = 'N', kTransposed = 'T' };

// c [m, n] = a [m, k] × b [k, n], where the sizes are those after any transposition. It uses
// the calling thread alone.
void Multiply(const float* a, Layout a_layout, const float* b, Layout b_layout, float* c, int64_t m,
              int64_t k, int64_t n);
inline void Multiply(const float* a, const float* b, float* c, int64_t m, int64_t k, int64_t n) {
  Multiply(a, Layout::kAsStored, b, Layout::kAsStored, c, m, k, n);
}

// sum = a + b, where `sum` may be either of them.
void Add(const float* a, const float* b, float* sum, int64_t count);

// What follows a hidden layer's product: y = LayerNorm(GELU(z + bias)). Each pointer is [width].
template <typename Float>
struct Activation {
  Float* bias;
  Float* gain;   // Null without LayerNorm.
  Float* shift;  // Null without LayerNorm.
};

// What the forward pass leaves for the backward pass.
struct Trace {
  float* slope = nullptr;              // [rows, width]: GELU's derivative.
  float* normalised = nullptr;         // [rows, width]: before gain and shift.
  float* inverse_deviation = nullptr;  // [rows]

  Trace From(int64_t row, int64_t width) const {
    if (slope == nullptr) return {};
    return {slope + (row * width), normalised + (row * width), inverse_deviation + row};
  }
};

// Turns z [rows, width] into y in place. An empty `trace` records nothing.
void Activate(float* z, int64_t rows, int64_t width, Activation<const float> layer, Trace trace);

// Turns dL/dy [rows, width] into dL/dz in place, and adds to the gradients in `sums`.
void ActivateBackward(float* gradient, int64_t rows, int64_t width, const float* gain, Trace trace,
                      Activation<float> sums);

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
