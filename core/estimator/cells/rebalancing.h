#pragma once

#include "core/estimator/cells/action_code.h"
#include "core/estimator/cells/future_cells.h"
#include "core/estimator/cells/training_log.h"

namespace empower {

// The log with its training rows repeated, so that a cell is drawn by about the square root of its
// visits. Where one kind of action fills most of a cell's rows, the others are repeated further, up
// to half of its draws. Otherwise the networks spend themselves on where the log dwells, and skills
// copy a habit such as resting.
TrainingLog Rebalanced(const TrainingLog& log, const FutureCells& cells, const ActionCode& code);

}  // namespace empower
