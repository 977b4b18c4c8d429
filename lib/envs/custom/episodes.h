#pragma once

#include <memory>

#include "lib/envs/custom/description.h"
#include "lib/envs/environment.h"
#include "lib/envs/physics.h"

// Episodes in a user's MuJoCo model. An observation is qpos and then qvel, and an action spans each
// actuator's control range. The model and the description must outlive them.
namespace empower {

std::unique_ptr<GoalTask> NewCustomTask(const mjModel& model, const Description& world);
// Holds one random action after another, with noise.
std::unique_ptr<Tour> NewRandomTour(const mjModel& model, const Description& world);
std::unique_ptr<Environment> NewCustomProbe(const mjModel& model, const Description& world,
                                            Point start);

}  // namespace empower
