#include "services/actor/visits.h"

#include <algorithm>
#include <span>

namespace empower {

std::vector<int64_t> CountVisits(const WorldSpec& world, const std::vector<Chunk>& chunks) {
  const std::vector<Area>& cells = world.plan.cells;
  std::vector<int64_t> counts(cells.size());
  auto cell = cells.end();
  for (const Chunk& chunk : chunks) {
    for (int64_t step = 0; step < std::ssize(chunk.actions) / world.action_size; ++step) {
      const Point position =
          world.PositionOf(std::span(chunk.observations).subspan(step * world.observation_size));
      const auto holds = [&](const Area& area) { return area.Contains(position); };
      if (cell == cells.end() || !holds(*cell)) cell = std::ranges::find_if(cells, holds);
      if (cell != cells.end()) ++counts[cell - cells.begin()];
    }
  }
  return counts;
}

}  // namespace empower
