#include "services/actor/visits.h"

#include <span>

namespace empower {

std::vector<int64_t> CountVisits(const WorldSpec& world, const std::vector<Chunk>& chunks) {
  const std::vector<Area>& cells = world.plan.cells;
  std::vector<int64_t> counts(cells.size());
  int64_t cell = std::ssize(cells);  // That of the last step, which is most often the same.
  for (const Chunk& chunk : chunks) {
    for (int64_t step = 0; step < std::ssize(chunk.actions) / world.action_size; ++step) {
      const Point position =
          world.PositionOf(std::span(chunk.observations).subspan(step * world.observation_size));
      if (cell == std::ssize(cells) || !cells[cell].Contains(position))
        cell = world.plan.CellAt(position);
      if (cell < std::ssize(cells)) ++counts[cell];
    }
  }
  return counts;
}

}  // namespace empower
