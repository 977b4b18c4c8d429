#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace empower {

// A seed for the stream that `path` names under `seed`; different paths give unrelated streams.
template <typename... Integers>
constexpr uint64_t DeriveSeed(uint64_t seed, Integers... path) {
  const auto mix = [](uint64_t x) {  // SplitMix64's output function.
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  };
  ((seed = mix(mix(seed) ^ static_cast<uint64_t>(path))), ...);
  return seed;
}

// A seeded source of the draws the project needs. Not thread-safe.
class Rng {
 public:
  explicit Rng(uint64_t seed) : engine_(seed) {}

  // In [low, high).
  double Uniform(double low = 0, double high = 1) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  double Normal() { return normal_(engine_); }
  // In [0, count).
  int64_t Below(int64_t count) {
    return std::uniform_int_distribution<int64_t>(0, count - 1)(engine_);
  }
  // A uniformly drawn element of a non-empty container.
  template <typename Container>
  Container::value_type Pick(const Container& options) {
    return options[Below(std::ssize(options))];
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace empower
