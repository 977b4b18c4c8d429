#pragma once

#include <memory>

#include "lib/envs/world.h"

namespace empower {

// cube-single: a robot arm that picks up a cube and puts it down.
std::unique_ptr<World> CubeWorld();

}  // namespace empower
