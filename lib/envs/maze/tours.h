#pragma once

#include <memory>
#include <string_view>

#include "lib/base/status.h"
#include "lib/envs/environment.h"
#include "lib/envs/maze/layout.h"
#include "lib/envs/maze/models.h"

namespace empower {

// OGBench's scripts, each from a random free cell:
//   navigate  walks the shortest way to one random goal after another;
//   stitch    walks to one goal four cells away, in a short episode;
//   explore   takes a new random direction every ten steps, with heavy noise.
absl::StatusOr<std::unique_ptr<Tour>> NewMazeTour(Body body, const Layout& layout,
                                                  std::string_view kind);

// The task of the ant's directional expert: follow the directions of navigate and explore tours.
// The observation is the tour's command, the reward is the speed along its direction in m/s, and
// toppling or jumping ends the episode. Meeting walls in training keeps it upright among them.
std::unique_ptr<Environment> NewAntExpertTask();

// ant_expert.safetensors, embedded by the build.
std::string_view AntExpertWeights();

}  // namespace empower
