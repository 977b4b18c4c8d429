#include "core/replay/episode_pool.h"

#include <algorithm>
#include <cmath>

namespace empower {

void EpisodePool::Add(const Episode& episode) {
  episodes_.push_back(&episode);
  ends_.push_back(steps() + episode.steps());
}

void EpisodePool::Clear() {
  episodes_.clear();
  ends_.clear();
}

EpisodePool::Step EpisodePool::Draw(Rng& rng) const {
  const int64_t step = rng.Below(steps());
  const auto end = std::ranges::upper_bound(ends_, step);
  const Episode& episode = *episodes_[end - ends_.begin()];
  return {.episode = episode, .index = step - (*end - episode.steps())};
}

// Inverts the distribution function (1 − γ^j) / (1 − γ^limit).
int64_t DrawOffset(int64_t limit, double discount, Rng& rng) {
  if (discount == 1) return 1 + rng.Below(limit);
  const double rate = std::log(discount);
  const double mass = std::expm1(rate * static_cast<double>(limit));
  return std::min(limit, 1 + static_cast<int64_t>(std::log1p(rng.Uniform() * mass) / rate));
}

}  // namespace empower
