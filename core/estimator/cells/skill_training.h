#pragma once

#include <cstdint>

#include "core/estimator/cells/cell_graph.h"
#include "core/estimator/cells/fitting.h"
#include "core/estimator/cells/skill_set.h"

namespace empower {

// The updates that FitSkills makes.
int64_t SkillUpdates(const EstimatorSettings& settings);

// Fits the moves, then their effects, then the critic of the graph's rewards. Without `control` the
// effects are 0, and all skills do the same.
void FitSkills(const Fitting& fitting, const CellGraph& graph, bool control, SkillSet& skills);

}  // namespace empower
