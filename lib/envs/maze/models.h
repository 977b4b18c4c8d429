#pragma once

#include <mujoco/mujoco.h>

#include <memory>

namespace empower {

enum class Body : unsigned char { kPoint, kAnt };

using ModelPtr = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;

// Geom 0 is the floor, and the next `walls` geoms are wall boxes for the caller to place.
inline constexpr int kFirstWallGeom = 1;

// OGBench's point or ant on a floor, with `walls` wall boxes. The caller owns the model.
ModelPtr BuildModel(Body body, int walls);

}  // namespace empower
