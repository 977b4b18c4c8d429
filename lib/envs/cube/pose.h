#pragma once

#include <cmath>
#include <numbers>

namespace empower {

// A place in metres, and a turn about the vertical in radians.
struct Pose {
  double x = 0;
  double y = 0;
  double z = 0;
  double yaw = 0;

  Pose Raised(double height) const { return {.x = x, .y = y, .z = z + height, .yaw = yaw}; }
  // With the yaw nearest to `reference` that a cube's symmetry makes equal to this one.
  Pose SquaredTo(double reference) const {
    return {.x = x,
            .y = y,
            .z = z,
            .yaw = reference + std::remainder(yaw - reference, std::numbers::pi / 2)};
  }
};

inline double Distance(Pose a, Pose b) { return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z); }
inline double FloorDistance(Pose a, Pose b) { return std::hypot(a.x - b.x, a.y - b.y); }

}  // namespace empower
