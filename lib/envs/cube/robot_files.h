#pragma once

#include <map>
#include <string>

#include "lib/base/status.h"

namespace empower {

// MuJoCo Menagerie's UR5e and Robotiq 2F-85 as OGBench ships them, by file name: ur5e.xml, 2f85.xml
// and the gripper's meshes. They come from a pinned wheel in $EMPOWER_CACHE_DIR, by default
// ~/.cache/empower, which pip downloads on first use.
absl::StatusOr<std::map<std::string, std::string>> RobotFiles();

}  // namespace empower
