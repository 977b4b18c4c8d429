#pragma once

#include <memory>
#include <vector>

#include "lib/base/files.h"
#include "lib/envs/world.h"

// The worlds that FindWorld knows. Each is defined in its own folder.
namespace empower {

// antmaze and pointmaze in every layout.
std::vector<std::unique_ptr<World>> MazeWorlds();

// antsoccer-arena: the mazes' ant and a ball on an open floor.
std::unique_ptr<World> SoccerWorld();

// cube-single: a robot arm that picks up a cube and puts it down.
std::unique_ptr<World> CubeWorld();

// The world that a YAML file describes, whose name is that path.
absl::StatusOr<std::unique_ptr<World>> LoadCustomWorld(const fs::path& path);

}  // namespace empower
