#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/envs/cube/simulation.h"
#include "lib/envs/environment.h"

namespace empower {

// The rules that the cube's tasks, tours and probes share: success and the step limit.
struct CubeEpisode {
  CubeEpisode(const CubeModels& models, int64_t limit) : simulation(models), step_limit(limit) {}

  void Start(Pose pinch, Pose cube) {
    simulation.Reset(pinch, cube);
    observation = simulation.Observe();
    steps = 0;
  }

  // Reports success without ending the episode.
  StepResult Step(std::span<const float> action) {
    if (!simulation.Step(action)) return {.unstable = true};
    observation = simulation.Observe();
    const bool success = Distance(simulation.cube(), goal) <= 0.04;
    return {
        .reward = success ? 1.0F : 0.0F, .success = success, .truncated = ++steps >= step_limit};
  }

  CubeSimulation simulation;
  int64_t step_limit;
  int64_t steps = 0;
  Pose goal;
  std::vector<float> observation;
};

}  // namespace empower
