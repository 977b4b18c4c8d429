#pragma once

#include "core/estimator/cells/step_counts.h"

namespace empower {

// Pools the transition counts of a state's actions where they cannot be told apart statistically,
// so that sampling noise is not taken for control. Returns whether the log as a whole shows
// control.
bool PoolIdleChoices(Counts& counts);

}  // namespace empower
