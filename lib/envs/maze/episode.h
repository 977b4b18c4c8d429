#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/random.h"
#include "lib/envs/environment.h"
#include "lib/envs/maze/simulation.h"

namespace empower {

// The rules that a maze's tasks, tours and probes share: success, teleports and the step limit.
struct MazeEpisode {
  MazeEpisode(Body body, const Layout& layout, int64_t limit)
      : simulation(body, layout), step_limit(limit) {}

  void Start(Point position, Point ball = {}) {
    simulation.Reset(position, rng);
    if (simulation.has_ball()) simulation.MoveBallTo(ball);
    observation = simulation.Observe();
    steps = 0;
  }

  // Reports success without ending the episode.
  StepResult Step(std::span<const float> action) {
    if (!simulation.Step(action)) return {.unstable = true};
    const double goal_radius = simulation.body() == Body::kPoint ? 1.0 : 0.5;
    const Point scored = simulation.has_ball() ? simulation.ball() : simulation.position();
    const bool success = goal.has_value() && Length(scored - *goal) <= goal_radius;
    // As in OGBench, a jump shows only in the following observation.
    observation = simulation.Observe();
    simulation.Teleport(rng);
    return {
        .reward = success ? 1.0F : 0.0F, .success = success, .truncated = ++steps >= step_limit};
  }

  // A point with OGBench's noise on start and goal positions.
  Point Near(Point centre) {
    return {.x = centre.x + rng.Uniform(-1, 1), .y = centre.y + rng.Uniform(-1, 1)};
  }

  MazeSimulation simulation;
  int64_t step_limit;
  int64_t steps = 0;
  Rng rng{0};
  std::optional<Point> goal;  // For the ball, if there is one.
  std::vector<float> observation;
};

}  // namespace empower
