#include "lib/envs/maze/episode.h"

namespace empower {

void MazeEpisode::Start(Point position, Point ball) {
  simulation.Reset(position, rng);
  if (simulation.has_ball()) simulation.MoveBallTo(ball);
  observation = simulation.Observe();
  steps = 0;
}

StepResult MazeEpisode::Step(std::span<const float> action) {
  if (!simulation.Step(action)) return {.unstable = true};
  const double goal_radius = simulation.body() == Body::kPoint ? 1.0 : 0.5;
  const Point scored = simulation.has_ball() ? simulation.ball() : simulation.position();
  const bool success = goal.has_value() && Length(scored - *goal) <= goal_radius;
  // As in OGBench, a jump shows only in the following observation.
  observation = simulation.Observe();
  simulation.Teleport(rng);
  return {.reward = success ? 1.0F : 0.0F, .success = success, .truncated = ++steps >= step_limit};
}

Point MazeEpisode::Near(Point centre) {
  return {.x = centre.x + rng.Uniform(-1, 1), .y = centre.y + rng.Uniform(-1, 1)};
}

}  // namespace empower
