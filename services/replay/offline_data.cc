#include "services/replay/offline_data.h"

#include <algorithm>
#include <numeric>

namespace empower {

absl::StatusOr<OfflineData> OfflineData::From(const Dataset& dataset, const Scorer& score) {
  ASSIGN_OR_RETURN(const std::vector<float> values, score(dataset.observations));
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  OfflineData data{
      .id = dataset.Id(),
      .moments = Moments::Of(dataset.observations),
      .mean_empowerment = static_cast<float>(sum / static_cast<double>(values.size()))};
  int64_t first = 0;
  for (const int64_t end : dataset.episode_ends) {
    data.episodes.push_back(
        {.observations = dataset.observations.Slice(first, end - first),
         .actions = dataset.actions.Slice(first, end - first - 1),
         .max_empowerment = *std::max_element(values.begin() + first, values.begin() + end)});
    first = end;
  }
  return data;
}

}  // namespace empower
