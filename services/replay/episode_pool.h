#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/random.h"

namespace empower {

struct Episode {
  Matrix observations;  // [steps + 1, observation size]
  Matrix actions;       // [steps, action size]
  // The highest Ê over all observations; NaN until the episode has ended and been scored.
  float max_empowerment = std::numeric_limits<float>::quiet_NaN();

  int64_t steps() const { return actions.rows(); }
};

// Draws steps uniformly from a list of episodes.
class EpisodePool {
 public:
  struct Step {
    const Episode& episode;
    int64_t index;
  };

  // `episode` must stay in place and at its length until the next Clear.
  void Add(const Episode& episode);
  void Clear();

  int64_t steps() const { return ends_.empty() ? 0 : ends_.back(); }
  // Needs at least one step.
  Step Draw(Rng& rng) const;

 private:
  std::vector<const Episode*> episodes_;
  std::vector<int64_t> ends_;  // Running totals of steps.
};

// Draws j from 1 to `limit` with probability proportional to discount^j, for discount in (0, 1].
int64_t DrawOffset(int64_t limit, double discount, Rng& rng);

}  // namespace empower
