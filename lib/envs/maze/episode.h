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

  void Start(Point position, Point ball = {});
  // Reports success without ending the episode.
  StepResult Step(std::span<const float> action);
  // A point with OGBench's noise on start and goal positions.
  Point Near(Point centre);

  MazeSimulation simulation;
  int64_t step_limit;
  int64_t steps = 0;
  Rng rng{0};
  std::optional<Point> goal;  // For the ball, if there is one.
  std::vector<float> observation;
};

}  // namespace empower
