#include "core/replay/offline_data.h"

#include <algorithm>
#include <numeric>

#include "lib/base/progress.h"
#include "lib/base/threads.h"

namespace empower {

absl::StatusOr<std::vector<float>> ScoreDataset(const Dataset& dataset, const Scorer& score,
                                                const std::stop_token& stop) {
  constexpr int64_t kBlockRows = 40'000;
  const Matrix& states = dataset.observations;
  Progress progress("score", states.rows());
  std::vector<float> values;
  for (int64_t first = 0; first < states.rows(); first += kBlockRows) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(const std::vector<float> block,
                     score(states.Slice(first, std::min(kBlockRows, states.rows() - first))));
    Append(values, block);
    progress.Update(std::ssize(values));
  }
  return values;
}

OfflineData OfflineData::From(const Dataset& dataset, std::vector<float> empowerment) {
  const auto rows = static_cast<double>(dataset.observations.rows());
  const double mean = std::accumulate(empowerment.begin(), empowerment.end(), 0.0) / rows;
  const double steps = (rows / static_cast<double>(dataset.episode_ends.size())) - 1;
  OfflineData data{.info = {.data_id = dataset.Id(),
                            .action_size = dataset.actions.columns,
                            .observations = Moments::Of(dataset.observations),
                            .sample_observations = dataset.observations.Thinned(kSampleRows),
                            .mean_empowerment = static_cast<float>(mean),
                            .mean_episode_steps = static_cast<float>(steps)},
                   .empowerment = std::move(empowerment)};
  for (int64_t first = 0; const int64_t end : dataset.episode_ends) {
    Episode episode{.observations = dataset.observations.Slice(first, end - first),
                    .actions = dataset.actions.Slice(first, end - first - 1)};
    if (data.is_scored())
      episode.scores =
          data.ScoresOf(std::span(data.empowerment).subspan(first, end - first), first);
    data.episodes.push_back(std::move(episode));
    first = end;
  }
  return data;
}

EpisodeScores OfflineData::ScoresOf(std::span<const float> values, uint64_t seed) const {
  EpisodeScores scores;
  for (size_t i = 0; i < values.size(); ++i) {
    scores.empowerment.values.push_back(values[i] - info.mean_empowerment);
    scores.shuffled.values.push_back(empowerment[DeriveSeed(seed, i) % empowerment.size()] -
                                     info.mean_empowerment);
  }
  for (Series* series : {&scores.empowerment, &scores.shuffled}) {
    series->values.shrink_to_fit();
    series->maximum = std::ranges::max(series->values);
  }
  return scores;
}

}  // namespace empower
