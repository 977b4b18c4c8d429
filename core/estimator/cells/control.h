#pragma once

#include <cstdint>
#include <vector>

#include "core/estimator/cells/action_code.h"
#include "core/estimator/cells/fitting.h"
#include "lib/nn/scaler.h"

namespace empower {

struct Control {
  // Whether the actions affect any of the columns.
  bool found = false;
  // Those worth telling futures apart by, at least one: all but the columns that never move within
  // an episode, and those that keep moving whatever the action.
  std::vector<int64_t> columns;
};

// Tests on held-out rows whether the part of an action that its state does not foretell helps to
// predict each column's motion, against another row's action. It takes two fits of `updates`.
Control TestControl(const Fitting& fitting, const Scaler& scaler, const ActionCode& code,
                    const std::vector<int64_t>& columns, int64_t updates);

}  // namespace empower
