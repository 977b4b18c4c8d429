#include "lib/nn/loss_kernels.h"

#include <cmath>

#include "lib/nn/lanes.h"

namespace empower::kernels {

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

// With e = exp(−2|x|):  |tanh x| = (1 − e) / (1 + e),  ln(1 − tanh² x) = 2 (ln 2 − |x| − ln(1 +
// e)).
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
