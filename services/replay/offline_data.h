#pragma once

#include <functional>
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

// What replay keeps of Ê over the dataset.
struct OfflineScores {
  float mean = 0;
  std::vector<float> maxima;  // By episode.

  // Asks `score` about every state once, showing progress.
  static absl::StatusOr<OfflineScores> Of(const Dataset& dataset, const Scorer& score);
};

// The dataset as scored episodes. It is never evicted and never paced.
struct OfflineData {
  // `scores` must be the dataset's.
  static OfflineData From(const Dataset& dataset, const OfflineScores& scores);

  int64_t observation_size() const { return episodes.front().observations.columns; }
  int64_t action_size() const { return episodes.front().actions.columns; }

  std::string id;
  Moments moments;
  float mean_empowerment = 0;
  std::vector<Episode> episodes;
};

}  // namespace empower
