#include "lib/envs/maze/episode.h"

namespace empower {

void MazeEpisode::Start(Point position) {
  simulation.Reset(position, rng);
  observation = simulation.Observe();
  steps = 0;
}

StepResult MazeEpisode::Step(std::span<const float> action) {
  if (!simulation.Step(action)) return {.unstable = true};
  const double goal_radius = simulation.body() == Body::kAnt ? 0.5 : 1.0;
  const bool success = goal.has_value() && Length(simulation.position() - *goal) <= goal_radius;
  // As in OGBench, a jump shows only in the following observation.
  observation = simulation.Observe();
  simulation.Teleport(rng);
  return {.reward = success ? 1.0F : 0.0F, .success = success, .truncated = ++steps >= step_limit};
}

Point MazeEpisode::Near(Cell cell) {
  const Point centre = cell.centre();
  return {.x = centre.x + rng.Uniform(-1, 1), .y = centre.y + rng.Uniform(-1, 1)};
}

}  // namespace empower
