#include "core/estimator/cells/step_counts.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>
#include <utility>

namespace empower {
namespace {

// The number of each row's action among `choices`.
std::vector<float> ChoicesMade(const at::Tensor& actions, const at::Tensor& choices) {
  const at::Tensor numbers = at::zeros({actions.size(0)});
  for (int64_t i = 0; i < choices.size(0); ++i)
    numbers.masked_fill_((actions == choices[i]).all(1), i);
  return ToVector(numbers);
}

// A dead end from which other episodes go on is only the last state before one. Counts its action
// as a step to one more state than the table's, and adds it to the table's choices if it is new.
void CountFatalActions(const Dataset& data, StateTable& table, Counts& counts) {
  for (int64_t i = 0; i < std::ssize(data.dead_ends); ++i) {
    auto& by_choice = counts[table.Find(data.observations.Row(data.dead_ends[i]))];
    if (by_choice.empty()) continue;
    const at::Tensor action = View(data.fatal_actions).narrow(0, i, 1);
    if (!action.isfinite().all().item<bool>()) continue;
    if (!(action == table.choices).all(1).any().item<bool>())
      table.choices = at::cat({table.choices, action});
    ++by_choice[(action == table.choices).all(1).nonzero().item<int64_t>()][table.states.size(0)];
  }
}

// A state that the log never left is a trap only if it is a dead end. One at which episodes
// succeeded or ran out of time leads back to where they came from.
void LeadOnFromLastStates(const Dataset& data, const StateTable& table, Counts& counts) {
  const auto state = [&](int64_t row) { return table.Find(data.observations.Row(row)); };
  for (const int64_t row : data.dead_ends) {
    if (counts[state(row)].empty()) counts[state(row)][0][state(row)] = 1;
  }
  std::map<int64_t, Outcomes> ways_back;
  for (int64_t first = 0; const int64_t end : data.episode_ends) {
    if (end - std::exchange(first, end) > 1 && counts[state(end - 1)].empty())
      ++ways_back[state(end - 1)][state(end - 2)];
  }
  for (const auto& [last, outcomes] : ways_back) counts[last][0] = outcomes;
  for (int64_t i = 0; i < std::ssize(counts); ++i) {
    if (counts[i].empty()) counts[i][0][i] = 1;
  }
}

StepCounts CountLoggedSteps(const Dataset& data, const TrainingLog& log, const StateTable& table) {
  const std::vector<float> choices = ChoicesMade(log.actions, log.choices);
  const auto state = [&](int64_t row) { return table.Find(data.observations.Row(row)); };
  const auto rows_of = [](const at::Tensor& rows) {
    return std::span(rows.const_data_ptr<int64_t>(), rows.size(0));
  };
  Counts counts(table.states.size(0) + 1);
  const auto count_of = [&](int64_t row) -> double& {
    return counts[state(row)][std::llround(choices[row])][state(row + 1)];
  };
  for (const int64_t row : rows_of(log.training_rows)) ++count_of(row);
  const std::span<const int64_t> held = rows_of(log.held_rows);
  if (held.empty()) return {std::move(counts), std::nullopt};
  const auto foreseen = std::ranges::count_if(held, [&](int64_t row) { return count_of(row) > 0; });
  for (const int64_t row : held) ++count_of(row);
  return {std::move(counts), static_cast<double>(foreseen) / static_cast<double>(held.size())};
}

Outcomes Pooled(const std::map<int64_t, Outcomes>& by_choice) {
  Outcomes pooled;
  for (const auto& [choice, outcomes] : by_choice) {
    for (const auto& [next, count] : outcomes) pooled[next] += count;
  }
  return pooled;
}

// Pearson's test of whether the outcome depends on the choice.
struct Dependence {
  static Dependence In(const std::map<int64_t, Outcomes>& by_choice) {
    const Outcomes pooled = Pooled(by_choice);
    const double total = Total(pooled);
    Dependence test{.statistic = -total,
                    .freedom = static_cast<double>((by_choice.size() - 1) * (pooled.size() - 1))};
    for (const auto& [choice, outcomes] : by_choice) {
      const double share = Total(outcomes) / total;
      for (const auto& [next, count] : outcomes)
        test.statistic += count * count / (share * pooled.at(next));
    }
    return test;
  }

  bool StandsOut(double deviations) const {
    return statistic > freedom + (deviations * std::sqrt(2 * freedom)) + 1e-6;
  }

  double statistic = 0;
  double freedom = 0;
};

}  // namespace

double Total(const Outcomes& outcomes) {
  return std::ranges::fold_left(outcomes | std::views::values, 0.0, std::plus());
}

StepCounts CountSteps(const Dataset& data, const TrainingLog& log, StateTable& table) {
  StepCounts steps = CountLoggedSteps(data, log, table);
  CountFatalActions(data, table, steps.counts);
  LeadOnFromLastStates(data, table, steps.counts);
  return steps;
}

bool PoolIdleChoices(Counts& counts) {
  Dependence whole;
  for (const std::map<int64_t, Outcomes>& by_choice : counts) {
    const Dependence here = Dependence::In(by_choice);
    whole.statistic += here.statistic;
    whole.freedom += here.freedom;
  }
  const bool control = whole.StandsOut(5);
  for (std::map<int64_t, Outcomes>& by_choice : counts) {
    const bool random =
        std::ranges::any_of(by_choice, [](const auto& entry) { return entry.second.size() > 1; });
    if (control && (!random || Dependence::In(by_choice).StandsOut(3))) continue;
    const Outcomes pooled = Pooled(by_choice);
    for (auto& [choice, outcomes] : by_choice) outcomes = pooled;
  }
  return control;
}

}  // namespace empower
