#include "services/replay/batch.h"

#include <algorithm>

#include "lib/data/dataset.h"
#include "lib/rpc/endpoints.h"

namespace empower {

absl::Status BatchPlan::Validate(int64_t observation_size, int64_t action_size) const {
  if (rows < 1 || rows > 8192) return Invalid("rows is ", rows, "; it must be from 1 to 8192");
  if (online_rows < 0 || online_rows > rows) {
    return Invalid("online_rows is ", online_rows, "; it must be from 0 to rows (", rows, ")");
  }
  const auto in_range = [](double discount) { return discount > 0 && discount <= 1; };
  if (goal_discounts.size() > 4 || !std::ranges::all_of(goal_discounts, in_range)) {
    return Invalid("goal_discounts must be at most four numbers in (0, 1]");
  }
  RETURN_IF_ERROR(Within("goal_columns", CheckShape(observation_size, action_size, goal_columns)));
  const int64_t width =
      observation_size + action_size + 1 + (std::ssize(goal_columns) * std::ssize(goal_discounts));
  if (rows * width * int64_t{sizeof(float)} > kMaxMessageBytes - 1024) {
    return Invalid(rows, " rows of ", width, " values are over 64 MiB; ask for fewer");
  }
  return absl::OkStatus();
}

SampledBatch SampleBatch(const BatchPlan& plan, const EpisodePool& offline,
                         const EpisodePool& online, float mean_empowerment) {
  Rng rng(plan.seed);
  SampledBatch batch{.offline_rows = plan.rows - (online.steps() > 0 ? plan.online_rows : 0)};
  for (int64_t row = 0; row < plan.rows; ++row) {
    const auto [episode, step] = (row < batch.offline_rows ? offline : online).Draw(rng);
    Append(batch.observations, episode.observations.Row(step));
    Append(batch.actions, episode.actions.Row(step));
    batch.bonus_targets.push_back(episode.max_empowerment - mean_empowerment);
    for (const double discount : plan.goal_discounts) {
      const auto goal =
          episode.observations.Row(step + DrawOffset(episode.steps() - step, discount, rng));
      for (const int64_t column : plan.goal_columns) batch.goals.push_back(goal[column]);
    }
  }
  return batch;
}

}  // namespace empower
