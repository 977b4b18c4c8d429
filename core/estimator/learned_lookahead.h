#pragma once

#include <memory>
#include <stop_token>

#include "core/estimator/lookahead.h"
#include "lib/data/dataset.h"

namespace empower {

// Learns where an action leads, and what `estimate` there misses of the Ê that really follows. A
// stop ends it early, which the caller must check for.
std::shared_ptr<Lookahead> FitLookahead(const Dataset& data, const ModelInfo& info,
                                        const Estimate& estimate, const std::stop_token& stop);

// One of the same kind, for the arrays in `stored` to fill.
std::shared_ptr<Lookahead> BlankLookahead(const ModelInfo& info, const TensorFile& stored);

}  // namespace empower
