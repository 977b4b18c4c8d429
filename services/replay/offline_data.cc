#include "services/replay/offline_data.h"

#include <algorithm>
#include <numeric>

#include "lib/base/progress.h"

namespace empower {

absl::StatusOr<std::vector<float>> ScoreDataset(const Dataset& dataset, const Scorer& score) {
  constexpr int64_t kBlockRows = 40'000;
  const Matrix& states = dataset.observations;
  Progress progress("score", states.rows());
  std::vector<float> values;
  for (int64_t first = 0; first < states.rows(); first += kBlockRows) {
    ASSIGN_OR_RETURN(const std::vector<float> block,
                     score(states.Slice(first, std::min(kBlockRows, states.rows() - first))));
    Append(values, block);
    progress.Update(std::ssize(values));
  }
  return values;
}

OfflineData OfflineData::From(const Dataset& dataset, std::vector<float> empowerment) {
  const double mean = std::accumulate(empowerment.begin(), empowerment.end(), 0.0) /
                      static_cast<double>(empowerment.size());
  OfflineData data{.id = dataset.Id(),
                   .moments = Moments::Of(dataset.observations),
                   .sample = dataset.observations.Thinned(kSampleRows),
                   .empowerment = std::move(empowerment),
                   .mean_empowerment = static_cast<float>(mean)};
  for (int64_t first = 0; const int64_t end : dataset.episode_ends) {
    data.episodes.push_back(
        {.observations = dataset.observations.Slice(first, end - first),
         .actions = dataset.actions.Slice(first, end - first - 1),
         .scores = data.ScoresOf(std::span(data.empowerment).subspan(first, end - first), first)});
    first = end;
  }
  return data;
}

EpisodeScores OfflineData::ScoresOf(std::span<const float> values, uint64_t seed) const {
  EpisodeScores scores;
  for (size_t i = 0; i < values.size(); ++i) {
    scores.empowerment.values.push_back(values[i] - mean_empowerment);
    scores.shuffled.values.push_back(empowerment[DeriveSeed(seed, i) % empowerment.size()] -
                                     mean_empowerment);
  }
  for (Series* series : {&scores.empowerment, &scores.shuffled}) {
    series->values.shrink_to_fit();
    series->maximum = std::ranges::max(series->values);
  }
  return scores;
}

}  // namespace empower
