#pragma once

#include <cstdint>
#include <vector>

#include "core/replay/chunk.h"
#include "lib/envs/world.h"

namespace empower {

// How many of the chunks' steps began in each cell of the world's floor plan.
std::vector<int64_t> CountVisits(const WorldSpec& world, const std::vector<Chunk>& chunks);

}  // namespace empower
