#pragma once

#include <memory>
#include <vector>

#include "lib/envs/world.h"

namespace empower {

// antmaze and pointmaze in every layout.
std::vector<std::unique_ptr<World>> MazeWorlds();

}  // namespace empower
