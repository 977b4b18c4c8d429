#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/replay/episode_pool.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "lib/data/moments.h"

namespace empower {

// Ê of each row.
using Scorer = std::function<absl::StatusOr<std::vector<float>>(const Matrix& states)>;

// An estimator as replay knows it. It is empty where no bonus needs scores.
struct ScoringModel {
  std::string id;
  std::string env;  // That it was trained for, if known.
  Scorer score;
};

// What a learner is told of replay. The members are those of GetDataInfoResponse in replay.proto.
struct DataInfo {
  std::string data_id;
  std::string model_id;
  std::string model_env;
  int64_t action_size = 0;
  Moments observations;
  Matrix sample_observations;
  float mean_empowerment = 0;
  float mean_episode_steps = 0;
  int64_t env_steps = 0;
};

// Asks `score` about every state once, showing progress.
absl::StatusOr<std::vector<float>> ScoreDataset(const Dataset& dataset, const Scorer& score,
                                                const std::stop_token& stop);

// The dataset as scored episodes. It is never evicted and never paced.
struct OfflineData {
  // `empowerment` is Ê of each of the dataset's rows, or empty if nothing is scored.
  static OfflineData From(const Dataset& dataset, std::vector<float> empowerment);

  // The scores of an episode whose observations have this Ê. `seed` picks the shuffled ones.
  EpisodeScores ScoresOf(std::span<const float> values, uint64_t seed) const;

  bool is_scored() const { return !empowerment.empty(); }
  int64_t observation_size() const { return episodes.front().observations.columns; }
  int64_t action_size() const { return episodes.front().actions.columns; }

  DataInfo info;
  std::vector<float> empowerment;
  std::vector<Episode> episodes;
};

}  // namespace empower
