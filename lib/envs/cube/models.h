#pragma once

#include "lib/base/status.h"
#include "lib/envs/physics.h"

namespace empower {

// The fence that keeps the cube in, in metres from the robot's base.
inline constexpr double kFenceNear = 0.22;
inline constexpr double kFenceFar = 0.63;
inline constexpr double kFenceSide = 0.38;
inline constexpr double kCubeHalfSide = 0.02;

struct CubeModels {
  // qpos holds the arm's 6 joints, the gripper's 8, and the cube's pose.
  ModelPtr scene;
  ModelPtr arm;  // Alone, for inverse kinematics.
};

// Built on the first call, which may download the robot's files. They last as long as the process.
absl::StatusOr<const CubeModels*> LoadCubeModels();

}  // namespace empower
