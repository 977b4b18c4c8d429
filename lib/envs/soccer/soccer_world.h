#pragma once

#include <memory>

#include "lib/envs/world.h"

namespace empower {

// antsoccer-arena: the mazes' ant and a ball on an open floor.
std::unique_ptr<World> SoccerWorld();

}  // namespace empower
