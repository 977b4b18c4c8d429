#include "core/replay/batch.h"

#include <algorithm>
#include <limits>

#include "lib/data/dataset.h"

namespace empower {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
constexpr float kOfflineIndicator = 0.4F;  // The target of an offline row under the origin control.

// A step that was drawn for a batch.
struct Drawn {
  const BatchPlan& plan;
  const Episode& episode;
  int64_t step;
  bool offline;
  Rng& rng;

  // How many steps of the span the episode has.
  int64_t span_steps() const { return std::min(plan.span, episode.steps() - step); }
};

float BonusTarget(const Drawn& row) {
  const BatchPlan& plan = row.plan;
  const EpisodeScores& scores = row.episode.scores;
  const Series& series =
      plan.bonus_source == BonusSource::kShuffled ? scores.shuffled : scores.empowerment;
  if (series.values.empty()) return kUnknown;
  if (plan.bonus_source == BonusSource::kOrigin) return row.offline ? kOfflineIndicator : 0;
  if (plan.bonus_form == BonusForm::kEpisode) return series.maximum;
  const std::span<const float> ahead = std::span(series.values).subspan(row.step + 1);
  if (plan.bonus_form == BonusForm::kWindow)
    return std::ranges::max(ahead.first(std::min(plan.bonus_steps, std::ssize(ahead))));
  const double discount = 1 - (1 / static_cast<double>(plan.bonus_steps));
  return ahead[DrawOffset(std::ssize(ahead), discount, row.rng) - 1];
}

// The rows of `source` from `first` on. The episode's last repeats to fill the span.
void AddSpan(const Drawn& row, const Matrix& source, int64_t first, Matrix& out) {
  for (int64_t i = 0; i < row.plan.span; ++i)
    out.Append(source.Row(first + std::min(i, row.span_steps() - 1)));
}

void AddTerminated(const Drawn& row, Matrix& out) {
  const bool reaches_end = row.step + row.span_steps() == row.episode.steps();
  out.values.push_back(row.episode.terminated && reaches_end ? 1 : 0);
}

void AddIntent(const Drawn& row, Matrix& out) {
  const Matrix& intents = row.episode.intents;
  if (intents.columns == out.columns && row.step < intents.rows()) {
    out.Append(intents.Row(row.step));
  } else {
    out.values.insert(out.values.end(), out.columns, kUnknown);
  }
}

void AddGoals(const Drawn& row, Matrix& out) {
  for (const double discount : row.plan.goal_discounts) {
    const int64_t later = row.step + DrawOffset(row.episode.steps() - row.step, discount, row.rng);
    for (const int64_t column : row.plan.goal_columns)
      out.values.push_back(row.episode.observations.Row(later)[column]);
  }
}

struct Field {
  const char* name;
  int64_t width;
  void (*add)(const Drawn& row, Matrix& out);
};

std::vector<Field> FieldsOf(const BatchPlan& plan, int64_t observation_size, int64_t action_size) {
  const int64_t one_if_spans = plan.span > 0 ? 1 : 0;
  std::vector<Field> fields = {
      {"observations", observation_size,
       [](const Drawn& row, Matrix& out) { out.Append(row.episode.observations.Row(row.step)); }},
      {"actions", action_size,
       [](const Drawn& row, Matrix& out) { out.Append(row.episode.actions.Row(row.step)); }},
      {"bonus_targets", 1,
       [](const Drawn& row, Matrix& out) { out.values.push_back(BonusTarget(row)); }},
      {"span_actions", plan.span * action_size,
       [](const Drawn& row, Matrix& out) { AddSpan(row, row.episode.actions, row.step, out); }},
      {"span_observations", plan.span * observation_size,
       [](const Drawn& row, Matrix& out) {
         AddSpan(row, row.episode.observations, row.step + 1, out);
       }},
      {"span_steps", one_if_spans,
       [](const Drawn& row, Matrix& out) {
         out.values.push_back(static_cast<float>(row.span_steps()));
       }},
      {"terminated", one_if_spans, AddTerminated},
      {"intents", plan.intent_size, AddIntent},
      {"goals", std::ssize(plan.goal_discounts) * std::ssize(plan.goal_columns), AddGoals}};
  std::erase_if(fields, [](const Field& field) { return field.width == 0; });
  return fields;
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
  return absl::OkStatus();
}

std::map<std::string, int64_t> BatchPlan::FieldWidths(int64_t observation_size,
                                                      int64_t action_size) const {
  std::map<std::string, int64_t> widths;
  for (const Field& field : FieldsOf(*this, observation_size, action_size))
    widths[field.name] = field.width;
  return widths;
}

Batch SampleBatch(const BatchPlan& plan, const EpisodePool& offline, const EpisodePool& online) {
  const Episode& any = offline.first();
  const std::vector<Field> fields = FieldsOf(plan, any.observations.columns, any.actions.columns);
  Batch batch{.offline_rows = plan.rows - (online.steps() > 0 ? plan.online_rows : 0)};
  std::vector<Matrix*> outputs;
  outputs.reserve(fields.size());
  for (const Field& field : fields)
    outputs.push_back(&(batch.fields[field.name] = {.columns = field.width}));
  Rng rng(plan.seed);
  for (int64_t row = 0; row < plan.rows; ++row) {
    const bool is_offline = row < batch.offline_rows;
    auto [episode, step] = (is_offline ? offline : online).Draw(rng);
    if (!is_offline && plan.span > 0) step -= step % plan.span;
    const Drawn drawn{
        .plan = plan, .episode = episode, .step = step, .offline = is_offline, .rng = rng};
    for (size_t i = 0; i < fields.size(); ++i) fields[i].add(drawn, *outputs[i]);
  }
  return batch;
}

}  // namespace empower
