#include "core/estimator/cells/idle_choices.h"

#include <algorithm>
#include <cmath>

namespace empower {
namespace {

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
