#pragma once

#include <memory>
#include <optional>

#include "lib/envs/cube/models.h"
#include "lib/envs/cube/pose.h"
#include "lib/envs/environment.h"

// Both scripts move the cube to one random place after another, and wander off in between. Their
// commands are actions, noise included.
namespace empower {

// Follows a timed plan that is made once for each move, with noise that is smooth in time. The cube
// starts at `cube`, or else anywhere.
std::unique_ptr<Tour> NewPlayTour(const CubeModels& models, std::optional<Pose> cube = {});

// Chooses each action from the present state, with independent noise and some random actions.
std::unique_ptr<Tour> NewNoisyTour(const CubeModels& models);

}  // namespace empower
