#pragma once

#include <cstdint>

#include "core/replay/chunk.h"

namespace empower {

// Steps [offset, offset + steps) of an episode whose observations are (id, t) and whose actions are
// t / 1024, so that a sampled row says where it came from.
inline Chunk NumberedChunk(uint64_t id, int64_t offset, int64_t steps,
                           Ending ending = Ending::kNone) {
  Chunk chunk{.episode_id = id, .offset = offset, .ending = ending};
  for (int64_t t = offset; t <= offset + steps; ++t) {
    chunk.observations.insert(chunk.observations.end(),
                              {static_cast<float>(id), static_cast<float>(t)});
    if (t < offset + steps) chunk.actions.push_back(static_cast<float>(t) / 1024);
  }
  return chunk;
}

}  // namespace empower
