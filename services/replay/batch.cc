#include "services/replay/batch.h"

#include <algorithm>
#include <limits>

#include "lib/data/dataset.h"
#include "lib/rpc/endpoints.h"

namespace empower {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

float BonusTarget(const BatchPlan& plan, const Episode& episode, int64_t step, bool offline,
                  Rng& rng) {
  const Series& series = plan.bonus_source == BonusSource::kShuffled ? episode.scores.shuffled
                                                                     : episode.scores.empowerment;
  if (series.values.empty()) return kUnknown;
  if (plan.bonus_source == BonusSource::kOrigin) return offline ? 0.4F : 0;
  if (plan.bonus_form == BonusForm::kEpisode) return series.maximum;
  const std::span<const float> ahead = std::span(series.values).subspan(step + 1);
  if (plan.bonus_form == BonusForm::kWindow) {
    return std::ranges::max(ahead.first(std::min(plan.bonus_steps, std::ssize(ahead))));
  }
  return ahead[DrawOffset(std::ssize(ahead), 1 - (1 / static_cast<double>(plan.bonus_steps)), rng) -
               1];
}

void AddSpan(int64_t span, const Episode& episode, int64_t step, SampledBatch& batch) {
  const int64_t steps = std::min(span, episode.steps() - step);
  for (int64_t i = 0; i < span; ++i) {
    const int64_t taken = step + std::min(i, steps - 1);
    Append(batch.span_actions, episode.actions.Row(taken));
    Append(batch.span_observations, episode.observations.Row(taken + 1));
  }
  batch.span_steps.push_back(static_cast<float>(steps));
  batch.terminated.push_back(episode.terminated && step + steps == episode.steps() ? 1 : 0);
}

void AddIntent(int64_t size, const Matrix& intents, int64_t step, SampledBatch& batch) {
  if (intents.columns == size && step < intents.rows()) {
    Append(batch.intents, intents.Row(step));
  } else {
    batch.intents.insert(batch.intents.end(), size, kUnknown);
  }
}

}  // namespace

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
  if (bonus_form != BonusForm::kEpisode && (bonus_steps < 2 || bonus_steps > 10'000)) {
    return Invalid("bonus_steps is ", bonus_steps, "; it must be from 2 to 10,000");
  }
  if (span < 0 || span > 64) return Invalid("span is ", span, "; it must be from 0 to 64");
  if (intent_size < 0) return Invalid("intent_size is ", intent_size);
  const int64_t width = ((1 + span) * (observation_size + action_size)) + 3 + intent_size +
                        (std::ssize(goal_columns) * std::ssize(goal_discounts));
  if (rows * width * int64_t{sizeof(float)} > kMaxMessageBytes - 1024) {
    return Invalid(rows, " rows of ", width, " values are over 64 MiB; ask for fewer");
  }
  return absl::OkStatus();
}

SampledBatch SampleBatch(const BatchPlan& plan, const EpisodePool& offline,
                         const EpisodePool& online) {
  Rng rng(plan.seed);
  SampledBatch batch{.offline_rows = plan.rows - (online.steps() > 0 ? plan.online_rows : 0)};
  for (int64_t row = 0; row < plan.rows; ++row) {
    const bool is_offline = row < batch.offline_rows;
    auto [episode, step] = (is_offline ? offline : online).Draw(rng);
    if (!is_offline && plan.span > 0) step -= step % plan.span;
    Append(batch.observations, episode.observations.Row(step));
    Append(batch.actions, episode.actions.Row(step));
    batch.bonus_targets.push_back(BonusTarget(plan, episode, step, is_offline, rng));
    if (plan.span > 0) AddSpan(plan.span, episode, step, batch);
    if (plan.intent_size > 0) AddIntent(plan.intent_size, episode.intents, step, batch);
    for (const double discount : plan.goal_discounts) {
      const auto goal =
          episode.observations.Row(step + DrawOffset(episode.steps() - step, discount, rng));
      for (const int64_t column : plan.goal_columns) batch.goals.push_back(goal[column]);
    }
  }
  return batch;
}

}  // namespace empower
