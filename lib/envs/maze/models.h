#pragma once

#include "lib/envs/physics.h"

namespace empower {

enum class Body : unsigned char { kPoint, kAnt, kAntAndBall };

// Geom 0 is the floor, and the next `walls` geoms are wall boxes for the caller to place.
inline constexpr int kFirstWallGeom = 1;

// OGBench's point or ant on a floor, with `walls` wall boxes. A ball is the last geom.
ModelPtr BuildModel(Body body, int walls);

}  // namespace empower
