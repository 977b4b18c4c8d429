#pragma once

#include <cstdint>

// The CPU arithmetic of a dense layer on row-major float32 memory. The instruction set is chosen
// at run time. Mlp::Plain is the same mathematics in LibTorch operations.
namespace empower::kernels {

enum class Layout : char { kAsStored = 'N', kTransposed = 'T' };

// c [m, n] = a [m, k] × b [k, n], where the sizes are those after any transposition. It uses
// the calling thread alone.
void Multiply(const float* a, Layout a_layout, const float* b, Layout b_layout, float* c, int64_t m,
              int64_t k, int64_t n);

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

}  // namespace empower::kernels
