#pragma once

#include <memory>
#include <string_view>

#include "lib/envs/environment.h"

namespace empower {

// The task of the ant's directional expert: follow the directions of navigate and explore tours.
// The observation is the tour's command, the reward is the speed along its direction in m/s, and
// toppling or jumping ends the episode. Meeting walls in training keeps it upright among them.
std::unique_ptr<Environment> NewAntExpertTask();

// ant_expert.safetensors, embedded by the build.
std::string_view AntExpertWeights();

}  // namespace empower
