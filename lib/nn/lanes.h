#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <numbers>

// What the kernels are written in. A function so marked is compiled for each instruction set, and
// the best one is chosen at run time.
#define EMPOWER_VECTORISED gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")

// For a lambda in such a function, which must be compiled along with it.
#define EMPOWER_INLINE __attribute__((always_inline))

namespace empower::kernels {

// e^x to about 3e-7 for |x| up to 80, beyond which it levels off. Unlike std::exp it vectorises.
[[gnu::always_inline]] inline float Exp(float x) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves a whole number in the low bits.
  x = x < -80.0F ? -80.0F : x;
  x = x > 80.0F ? 80.0F : x;
  const float shifted = (x * std::numbers::log2e_v<float>)+kRounder;
  const float r = x - ((shifted - kRounder) * std::numbers::ln2_v<float>);
  float series = 1.0F / 720;
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = (series * r) + term;
  }
  return series * std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127) << 23);
}

// ln((1 + t) / (1 − t)) to about 1e-8, for |t| up to 1/3.
[[gnu::always_inline]] inline float LogRatio(float t) {
  float series = 2.0F / 13;
  for (const float term : {2.0F / 11, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2.0F}) {
    series = (series * t * t) + term;
  }
  return series * t;
}

// ln x for a positive, normal x, as ln(2^n m) with m near 1. NaN and infinity give NaN.
[[gnu::always_inline]] inline float Log(float x) {
  const auto bits = std::bit_cast<uint32_t>(x);
  const int32_t n = static_cast<int32_t>(bits - 0x3f3504f3U) >> 23;
  const auto m = std::bit_cast<float>(bits - (static_cast<uint32_t>(n) << 23));
  return (static_cast<float>(n) * std::numbers::ln2_v<float>)+LogRatio((m - 1) / (m + 1)) + (0 * x);
}

// The sum of term(j) for j in [0, count). The compiler's own reduction ends in a chain of scalar
// additions, which takes longer than the rest of a short row.
template <typename Term>
[[gnu::always_inline]] inline float Sum(int64_t count, const Term& term) {
  constexpr int kLanes = 16;
  using Lanes [[gnu::vector_size(sizeof(float) * kLanes)]] = float;
  Lanes sums{};
  int64_t j = 0;
  for (; j + kLanes <= count; j += kLanes) {
    Lanes terms;
    auto* each = reinterpret_cast<float*>(&terms);
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) each[lane] = term(j + lane);
    sums += terms;
  }
  const auto eight = __builtin_shufflevector(sums, sums, 0, 1, 2, 3, 4, 5, 6, 7) +
                     __builtin_shufflevector(sums, sums, 8, 9, 10, 11, 12, 13, 14, 15);
  const auto four = __builtin_shufflevector(eight, eight, 0, 1, 2, 3) +
                    __builtin_shufflevector(eight, eight, 4, 5, 6, 7);
  float sum = (four[0] + four[2]) + (four[1] + four[3]);
  for (; j < count; ++j) sum += term(j);
  return sum;
}

}  // namespace empower::kernels
