#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "lib/data/moments.h"
#include "services/replay/episode_pool.h"

namespace empower {

// Ê of each row.
using Scorer = std::function<absl::StatusOr<std::vector<float>>(const Matrix& states)>;

// Asks `score` about every state once, showing progress.
absl::StatusOr<std::vector<float>> ScoreDataset(const Dataset& dataset, const Scorer& score);

// The dataset as scored episodes. It is never evicted and never paced.
struct OfflineData {
  // `empowerment` is Ê of each of the dataset's rows.
  static OfflineData From(const Dataset& dataset, std::vector<float> empowerment);

  // The scores of an episode whose observations have this Ê. `seed` picks the shuffled ones.
  EpisodeScores ScoresOf(std::span<const float> values, uint64_t seed) const;

  int64_t observation_size() const { return episodes.front().observations.columns; }
  int64_t action_size() const { return episodes.front().actions.columns; }

  std::string id;
  Moments moments;
  Matrix sample;  // Of observations.
  std::vector<float> empowerment;
  float mean_empowerment = 0;
  std::vector<Episode> episodes;
};

}  // namespace empower
