#pragma once

#include "core/estimator/cells/step_counts.h"

namespace empower {

// Where outcomes are random and do not depend on the choice, gives all choices the same outcomes,
// lest luck pass for control. Returns whether the log as a whole shows control.
bool PoolIdleChoices(Counts& counts);

}  // namespace empower
