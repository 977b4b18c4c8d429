#pragma once

#include <string>
#include <vector>

#include "lib/analysis/comparison.h"
#include "lib/analysis/empowerment_map.h"
#include "lib/analysis/evaluation.h"
#include "lib/analysis/skill_check.h"

// Each function returns a PNG file's bytes.
namespace empower {

// A heat map with walls and a colour scale in nats. The map needs at least one point.
std::string DrawMap(const EmpowermentMap& map, const std::string& title);

// One small panel for each cell, with the paths of all skills from there.
std::string DrawSkills(const FloorPlan& plan, const std::vector<CellRollouts>& rollouts);

// The map, which must cover the paths, and such a panel for each start. No path may be empty.
std::string DrawSkillsBesideMap(const EmpowermentMap& map,
                                const std::vector<CellRollouts>& rollouts);

// `curve` holds environment steps and success rates, and is not empty.
std::string DrawSuccessCurve(const Path& curve);

std::string DrawEpisodes(const FloorPlan& plan, const Evaluation& evaluation);

// Mean success against environment steps, with bands for the 95% intervals.
std::string DrawCurves(const std::vector<MethodRecord>& methods);

// A panel for each method: where its runs spent their steps, on one logarithmic scale.
std::string DrawVisits(const FloorPlan& plan, const std::vector<MethodRecord>& methods);

}  // namespace empower
