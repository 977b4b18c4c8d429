#include "lib/nn/kernels.h"

#include <absl/log/absl_check.h>
#include <oneapi/dnnl/dnnl.h>

#include <bit>
#include <cmath>
#include <numbers>

#define EMPOWER_VECTORISED gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")

namespace empower::kernels {
namespace {

constexpr float kLayerNormEpsilon = 1e-5F;

// e^x for x <= 0 to about 3e-7, as 2^n e^r. Unlike std::exp it vectorises.
[[gnu::always_inline]] inline float ExpOfNegative(float x) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves a whole number in the low bits.
  x = x < -80.0F ? -80.0F : x;
  const float shifted = (x * std::numbers::log2e_v<float>)+kRounder;
  const float r = x - ((shifted - kRounder) * std::numbers::ln2_v<float>);
  float series = 1.0F / 720;
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = (series * r) + term;
  }
  return series * std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127) << 23);
}

struct Normal {
  float density;
  float cumulative;
};

// The standard normal at x, to about 1e-7 (Abramowitz and Stegun, 26.2.17).
[[gnu::always_inline]] inline Normal NormalAt(float x) {
  constexpr float kPeak = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  const float density = kPeak * ExpOfNegative(-0.5F * x * x);
  const float t = 1 / (1 + (0.2316419F * std::abs(x)));
  float series = 1.330274429F;
  for (const float term : {-1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F}) {
    series = (series * t) + term;
  }
  const float tail = density * series * t;
  return {.density = density, .cumulative = x < 0 ? tail : 1 - tail};
}

[[gnu::always_inline]] inline float Gelu(float x) { return x * NormalAt(x).cumulative; }

[[gnu::always_inline]] inline float GeluAndSlope(float x, float& slope) {
  const Normal normal = NormalAt(x);
  slope = normal.cumulative + (x * normal.density);
  return x * normal.cumulative;
}

// Gives `row` zero mean and unit variance, and returns the factor that it used.
[[gnu::always_inline]] inline float Normalise(float* row, int64_t width) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t j = 0; j < width; ++j) sum += row[j];
  const float mean = sum / static_cast<float>(width);
  float squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int64_t j = 0; j < width; ++j) squares += (row[j] - mean) * (row[j] - mean);
  const float factor = 1 / std::sqrt((squares / static_cast<float>(width)) + kLayerNormEpsilon);
#pragma omp simd
  for (int64_t j = 0; j < width; ++j) row[j] = (row[j] - mean) * factor;
  return factor;
}

[[EMPOWER_VECTORISED]] void GeluRows(float* z, int64_t rows, int64_t width, const float* bias,
                                     float* slope) {
  for (int64_t at = 0; at < rows * width; at += width) {
    if (slope == nullptr) {
#pragma omp simd
      for (int64_t j = 0; j < width; ++j) z[at + j] = Gelu(z[at + j] + bias[j]);
    } else {
#pragma omp simd
      for (int64_t j = 0; j < width; ++j) {
        z[at + j] = GeluAndSlope(z[at + j] + bias[j], slope[at + j]);
      }
    }
  }
}

[[EMPOWER_VECTORISED]] void LayerNormRows(float* x, int64_t rows, int64_t width, const float* gain,
                                          const float* shift, Trace trace) {
  for (int64_t i = 0; i < rows; ++i) {
    float* row = x + (i * width);
    const float factor = Normalise(row, width);
    if (trace.normalised != nullptr) {
      trace.inverse_deviation[i] = factor;
#pragma omp simd
      for (int64_t j = 0; j < width; ++j) trace.normalised[(i * width) + j] = row[j];
    }
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) row[j] = (row[j] * gain[j]) + shift[j];
  }
}

// With n the normalised row and g = dL/dn:  dL/dx = (g - mean(g) - n mean(g n)) / deviation.
[[EMPOWER_VECTORISED]] void LayerNormRowsBackward(float* gradient, int64_t rows, int64_t width,
                                                  const float* gain, Trace trace,
                                                  Activation<float> sums) {
  for (int64_t i = 0; i < rows; ++i) {
    float* g = gradient + (i * width);
    const float* n = trace.normalised + (i * width);
    float sum = 0;
    float projection = 0;
#pragma omp simd reduction(+ : sum, projection)
    for (int64_t j = 0; j < width; ++j) {
      sums.gain[j] += g[j] * n[j];
      sums.shift[j] += g[j];
      g[j] *= gain[j];
      sum += g[j];
      projection += g[j] * n[j];
    }
    sum /= static_cast<float>(width);
    projection /= static_cast<float>(width);
    const float factor = trace.inverse_deviation[i];
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) g[j] = (g[j] - sum - (n[j] * projection)) * factor;
  }
}

[[EMPOWER_VECTORISED]] void GeluRowsBackward(float* gradient, int64_t rows, int64_t width,
                                             const float* slope, float* bias_sum) {
  for (int64_t at = 0; at < rows * width; at += width) {
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) {
      gradient[at + j] *= slope[at + j];
      bias_sum[j] += gradient[at + j];
    }
  }
}

}  // namespace

// oneDNN rather than LibTorch's MKL, which leaves AVX-512 unused on AMD processors.
void Multiply(const float* a, Layout a_layout, const float* b, Layout b_layout, float* c, int64_t m,
              int64_t k, int64_t n) {
  const int64_t a_stride = a_layout == Layout::kAsStored ? k : m;
  const int64_t b_stride = b_layout == Layout::kAsStored ? n : k;
  ABSL_CHECK_EQ(dnnl_sgemm(static_cast<char>(a_layout), static_cast<char>(b_layout), m, n, k, 1, a,
                           a_stride, b, b_stride, 0, c, n),
                dnnl_success);
}

void Activate(float* z, int64_t rows, int64_t width, Activation<const float> layer, Trace trace) {
  GeluRows(z, rows, width, layer.bias, trace.slope);
  if (layer.gain != nullptr) LayerNormRows(z, rows, width, layer.gain, layer.shift, trace);
}

void ActivateBackward(float* gradient, int64_t rows, int64_t width, const float* gain, Trace trace,
                      Activation<float> sums) {
  if (gain != nullptr) LayerNormRowsBackward(gradient, rows, width, gain, trace, sums);
  GeluRowsBackward(gradient, rows, width, trace.slope, sums.bias);
}

}  // namespace empower::kernels
