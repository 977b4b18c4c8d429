#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/envs/world.h"

namespace empower {

// The skills under test. The functions must be thread-safe.
struct Skills {
  int64_t count = 0;
  double discount = 0;
  // Row z of the result is skill z's action in row z of the states.
  std::function<absl::StatusOr<Matrix>(const Matrix& states)> act;
  std::function<absl::StatusOr<std::vector<float>>(const Matrix& states)> empowerment;
  // Each state's shares in the futures that are told apart.
  std::function<Matrix(const Matrix& states)> futures;
};

// Futures for a model that has none of its own: the cell of the floor that a state is in, or none.
// Where there is an object, its cell and the agent's count together.
Matrix FloorCells(const WorldSpec& world, const Matrix& states);

struct RolloutPlan {
  int64_t steps = 0;    // The last state stands for the rest of the future.
  int64_t repeats = 1;  // Of each skill from each cell.
  uint64_t seed = 0;
};

// Every skill, rolled out from states at the centre of a cell.
struct CellRollouts {
  double estimated = 0;  // Mean Ê of those states.
  double measured = 0;   // Mutual information between skill and discounted future.
  // The same from the odd repeats and from the even ones, if there are several.
  std::vector<double> halves;
  int64_t dropped = 0;      // Roll-outs in which the simulator became unstable.
  std::vector<Path> paths;  // By skill, of the first repeat; empty where it was dropped.
};

// Every skill, rolled out once from one state.
struct Rollout {
  std::vector<Matrix> states;  // [skills, observation size] at the start and after each step.
  std::vector<bool> dropped;   // By skill.
};

// Sums up `repeats` roll-outs, which `roll_out` gives by number. Paths are in the plane of `axes`.
absl::StatusOr<CellRollouts> MeasureSkills(
    const Skills& skills, int64_t repeats, const std::vector<int64_t>& axes,
    const std::function<absl::StatusOr<Rollout>(int64_t)>& roll_out);

// One result for each of the plan's cells, on all cores.
absl::StatusOr<std::vector<CellRollouts>> RollOutSkills(const World& world, const Skills& skills,
                                                        const RolloutPlan& plan,
                                                        const std::stop_token& stop);

// I(skill; future) in nats, from repeated visits [skills, futures]. A skill with no visits is left
// out. Luck in a few repeats looks like information, so the jackknife takes that part away.
double MutualInformation(const std::vector<Matrix>& repeats);

}  // namespace empower
