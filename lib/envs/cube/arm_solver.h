#pragma once

#include <array>

#include "lib/envs/cube/pose.h"
#include "lib/envs/physics.h"

namespace empower {

using ArmAngles = std::array<double, 6>;

// Inverse kinematics by Newton's method, with OGBench's limits on its steps. Not thread-safe.
class ArmSolver {
 public:
  // The point between the fingers is `pinch_depth` beyond the flange. `arm` must outlive this.
  ArmSolver(const mjModel& arm, double pinch_depth);

  // The angles near `start` at which the gripper points down, with that point at `pinch`.
  ArmAngles Solve(Pose pinch, const ArmAngles& start);

 private:
  const mjModel& model_;
  DataPtr data_;
  double pinch_depth_;
};

}  // namespace empower
