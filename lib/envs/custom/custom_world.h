#pragma once

#include <memory>

#include "lib/base/files.h"
#include "lib/envs/world.h"

namespace empower {

// The world that a YAML file describes, whose name is that path.
absl::StatusOr<std::unique_ptr<World>> LoadCustomWorld(const fs::path& path);

}  // namespace empower
