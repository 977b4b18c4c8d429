#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/estimator/cells/state_table.h"
#include "core/estimator/cells/training_log.h"

namespace empower {

// How often each state followed, by state and then by choice.
using Outcomes = std::map<int64_t, double>;
using Counts = std::vector<std::map<int64_t, Outcomes>>;

double Total(const Outcomes& outcomes);

struct StepCounts {
  // Has one more state than the table: an end that was not logged. Every state leads somewhere.
  Counts counts;
  // The share of held-out steps that the other episodes had too, if any are held out.
  std::optional<double> foreseen;
};

// Adds an action to the table's choices if only a fatal last step took it.
StepCounts CountSteps(const Dataset& data, const TrainingLog& log, StateTable& table);

// Pools the transition counts of a state's actions where they cannot be told apart statistically,
// so that sampling noise is not taken for control. Returns whether the log as a whole shows
// control.
bool PoolIdleChoices(Counts& counts);

}  // namespace empower
