#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/random.h"

namespace empower {

// A value for each observation of an episode.
struct Series {
  std::vector<float> values;
  float maximum = 0;
};

// Ê and its shuffled control, each minus the offline mean. Empty until the episode is scored.
struct EpisodeScores {
  Series empowerment;
  Series shuffled;
};

struct Episode {
  Matrix observations;  // [steps + 1, observation size]
  Matrix actions;       // [steps, action size]
  Matrix intents;       // [steps, any]; no columns if there are none.
  bool terminated = false;
  EpisodeScores scores;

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
  // These need at least one step.
  const Episode& first() const { return *episodes_.front(); }
  Step Draw(Rng& rng) const;

 private:
  std::vector<const Episode*> episodes_;
  std::vector<int64_t> ends_;  // Running totals of steps.
};

// Draws j from 1 to `limit` with probability proportional to discount^j, for discount in (0, 1].
int64_t DrawOffset(int64_t limit, double discount, Rng& rng);

}  // namespace empower
