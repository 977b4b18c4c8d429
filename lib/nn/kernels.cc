#include "lib/nn/kernels.h"

#include <absl/log/absl_check.h>
#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "lib/nn/lanes.h"

namespace empower::kernels {
namespace {

constexpr float kLayerNormEpsilon = 1e-5F;
// Rows go through an activation in groups that stay in the first-level cache. Taking each step for
// the whole group hides the wait for a row's sums.
constexpr int64_t kGroupRows = 8;

struct Normal {
  float density;
  float cumulative;
};

// The standard normal at x, to about 1e-7 (Abramowitz and Stegun, 26.2.17).
[[gnu::always_inline]] inline Normal NormalAt(float x) {
  constexpr float kPeak = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  const float density = kPeak * Exp(-0.5F * x * x);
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

[[EMPOWER_VECTORISED]] void LayerNormGroup(float* x, int64_t rows, int64_t width, const float* gain,
                                           const float* shift, Trace trace) {
  const float share = 1 / static_cast<float>(width);
  std::array<float, kGroupRows> means{};
  std::array<float, kGroupRows> factors{};
  for (int64_t i = 0; i < rows; ++i) {
    const float* row = x + (i * width);
    means[i] = share * Sum(width, [=](int64_t j) EMPOWER_INLINE { return row[j]; });
  }
  for (int64_t i = 0; i < rows; ++i) {
    const float* row = x + (i * width);
    const float mean = means[i];
    const float squares =
        Sum(width, [=](int64_t j) EMPOWER_INLINE { return (row[j] - mean) * (row[j] - mean); });
    factors[i] = 1 / std::sqrt((share * squares) + kLayerNormEpsilon);
  }
  for (int64_t i = 0; i < rows; ++i) {
    float* row = x + (i * width);
    float* normalised = trace.normalised != nullptr ? trace.normalised + (i * width) : row;
    if (trace.normalised != nullptr) trace.inverse_deviation[i] = factors[i];
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) {
      const float n = (row[j] - means[i]) * factors[i];
      normalised[j] = n;
      row[j] = (n * gain[j]) + shift[j];
    }
  }
}

// With n the normalised row and g = dL/dn:  dL/dx = (g - mean(g) - n mean(g n)) / deviation. It
// goes on through GELU in the same pass.
[[EMPOWER_VECTORISED]] void LayerNormGroupBackward(float* gradient, int64_t rows, int64_t width,
                                                   const float* gain, Trace trace,
                                                   Activation<float> sums) {
  const float share = 1 / static_cast<float>(width);
  std::array<float, kGroupRows> means{};
  std::array<float, kGroupRows> projections{};
  for (int64_t i = 0; i < rows; ++i) {
    const float* g = gradient + (i * width);
    const float* n = trace.normalised + (i * width);
    means[i] = share * Sum(width, [=](int64_t j) EMPOWER_INLINE { return g[j] * gain[j]; });
    projections[i] =
        share * Sum(width, [=](int64_t j) EMPOWER_INLINE { return g[j] * gain[j] * n[j]; });
  }
  for (int64_t i = 0; i < rows; ++i) {
    float* g = gradient + (i * width);
    const float* n = trace.normalised + (i * width);
    const float* slope = trace.slope + (i * width);
    const float factor = trace.inverse_deviation[i];
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) {
      sums.gain[j] += g[j] * n[j];
      sums.shift[j] += g[j];
      g[j] = ((g[j] * gain[j]) - means[i] - (n[j] * projections[i])) * factor * slope[j];
      sums.bias[j] += g[j];
    }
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
  const int threads = omp_get_max_threads();
  if (threads > 1) omp_set_num_threads(1);
  ABSL_CHECK_EQ(dnnl_sgemm(static_cast<char>(a_layout), static_cast<char>(b_layout), m, n, k, 1, a,
                           a_stride, b, b_stride, 0, c, n),
                dnnl_success);
  if (threads > 1) omp_set_num_threads(threads);
}

[[EMPOWER_VECTORISED]] void Add(const float* a, const float* b, float* sum, int64_t count) {
#pragma omp simd
  for (int64_t j = 0; j < count; ++j) sum[j] = a[j] + b[j];
}

void Activate(float* z, int64_t rows, int64_t width, Activation<const float> layer, Trace trace) {
  for (int64_t row = 0; row < rows; row += kGroupRows) {
    const int64_t count = std::min(kGroupRows, rows - row);
    const Trace part = trace.From(row, width);
    GeluRows(z + (row * width), count, width, layer.bias, part.slope);
    if (layer.gain != nullptr)
      LayerNormGroup(z + (row * width), count, width, layer.gain, layer.shift, part);
  }
}

void ActivateBackward(float* gradient, int64_t rows, int64_t width, const float* gain, Trace trace,
                      Activation<float> sums) {
  if (gain == nullptr) {
    GeluRowsBackward(gradient, rows, width, trace.slope, sums.bias);
    return;
  }
  for (int64_t row = 0; row < rows; row += kGroupRows) {
    LayerNormGroupBackward(gradient + (row * width), std::min(kGroupRows, rows - row), width, gain,
                           trace.From(row, width), sums);
  }
}

// ln(1 + eˣ) = max(x, 0) + ln(1 + e), where e = exp(−|x|) cannot overflow.
[[EMPOWER_VECTORISED]] void SumSoftplus(const float* x, int64_t rows, int64_t width, float* y,
                                        float* slope) {
  for (int64_t i = 0; i < rows; ++i, x += width, slope += width) {
    y[i] = Sum(width, [=](int64_t j) EMPOWER_INLINE {
      const float e = Exp(-std::abs(x[j]));
      slope[j] = (x[j] < 0 ? e : 1) / (1 + e);
      return (x[j] < 0 ? 0 : x[j]) + LogRatio(e / (2 + e));
    });
  }
}

[[EMPOWER_VECTORISED]] void LogSumExp(const float* x, int64_t rows, int64_t width, float* y,
                                      float* slope) {
  for (int64_t i = 0; i < rows; ++i, x += width, slope += width) {
    float top = x[0];
#pragma omp simd reduction(max : top)
    for (int64_t j = 0; j < width; ++j) top = x[j] > top ? x[j] : top;
    const float sum =
        Sum(width, [=](int64_t j) EMPOWER_INLINE { return slope[j] = Exp(x[j] - top); });
    const float share = 1 / sum;
#pragma omp simd
    for (int64_t j = 0; j < width; ++j) slope[j] *= share;
    y[i] = top + std::log(sum);
  }
}

// With c = min(x, 5), ℓ = e^c (1 − c) + (e^c − 1) x.
[[EMPOWER_VECTORISED]] void SumExponentialLoss(const float* x, int64_t rows, int64_t width,
                                               float* y, float* slope) {
  for (int64_t i = 0; i < rows; ++i, x += width, slope += width) {
    y[i] = Sum(width, [=](int64_t j) EMPOWER_INLINE {
      const float c = x[j] > 5 ? 5 : x[j];
      const float e = Exp(c);
      slope[j] = e - 1;
      return (e * (1 - c)) + ((e - 1) * x[j]);
    });
  }
}

[[EMPOWER_VECTORISED]] float SumLog(const float* x, int64_t count) {
  return Sum(count, [=](int64_t j) EMPOWER_INLINE { return Log(x[j]); });
}

[[EMPOWER_VECTORISED]] float Exponentiate(float* x, int64_t count, float limit) {
  return Sum(count, [=](int64_t j) EMPOWER_INLINE {
    const float beyond = std::abs(x[j]) > limit ? 1 : 0;
    x[j] = Exp(x[j]);
    return beyond;
  });
}

// With e = exp(−2|x|):  |tanh x| = (1 − e) / (1 + e)  and
// ln(1 − tanh² x) = 2 (ln 2 − |x| − ln(1 + e)).
[[EMPOWER_VECTORISED]] void Squash(const float* mean, float* log_deviation, const float* noise,
                                   int64_t count, float* action, float* log_density) {
  const float constant =
      (std::log(2 * std::numbers::pi_v<float>) / 2) + (2 * std::numbers::ln2_v<float>);
#pragma omp simd
  for (int64_t j = 0; j < count; ++j) {
    const float offset = Exp(log_deviation[j]) * noise[j];
    const float x = mean[j] + offset;
    const float e = Exp(-2 * std::abs(x));
    action[j] = std::copysign((1 - e) / (1 + e), x);
    log_density[j] = (2 * (std::abs(x) + LogRatio(e / (2 + e)))) - (noise[j] * noise[j] / 2) -
                     log_deviation[j] - constant;
    log_deviation[j] = offset;
  }
}

}  // namespace empower::kernels
