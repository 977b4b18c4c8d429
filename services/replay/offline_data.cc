#include "services/replay/offline_data.h"

#include <algorithm>
#include <numeric>

#include "lib/base/progress.h"

namespace empower {

absl::StatusOr<OfflineScores> OfflineScores::Of(const Dataset& dataset, const Scorer& score) {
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
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  OfflineScores scores{.mean = static_cast<float>(sum / static_cast<double>(values.size()))};
  for (int64_t first = 0; const int64_t end : dataset.episode_ends) {
    scores.maxima.push_back(
        *std::max_element(values.begin() + std::exchange(first, end), values.begin() + end));
  }
  return scores;
}

OfflineData OfflineData::From(const Dataset& dataset, const OfflineScores& scores) {
  OfflineData data{.id = dataset.Id(),
                   .moments = Moments::Of(dataset.observations),
                   .mean_empowerment = scores.mean};
  for (int64_t first = 0; const int64_t end : dataset.episode_ends) {
    data.episodes.push_back({.observations = dataset.observations.Slice(first, end - first),
                             .actions = dataset.actions.Slice(first, end - first - 1),
                             .max_empowerment = scores.maxima.at(data.episodes.size())});
    first = end;
  }
  return data;
}

}  // namespace empower
