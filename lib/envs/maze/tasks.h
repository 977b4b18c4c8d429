#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/envs/environment.h"
#include "lib/envs/maze/layout.h"
#include "lib/envs/maze/models.h"

namespace empower {

// Where an episode starts and should end.
struct Setting {
  Point start;
  Point goal;
  Point ball;  // If there is one.
};

// Each episode has one of `settings`, with OGBench's noise on its places if it is `noisy`.
std::unique_ptr<GoalTask> NewTaskAmong(Body body, const Layout& layout,
                                       std::vector<Setting> settings, bool noisy,
                                       int64_t steps = 1000);

// See World::NewTask. The paper's task goes from the exact centre of cell (1,1) to that of any
// other cell that can be walked to and is not an entrance. OGBench's add noise to both ends.
absl::StatusOr<std::unique_ptr<GoalTask>> NewMazeTask(Body body, const Layout& layout,
                                                      std::string_view task);

// See World::NewProbe.
std::unique_ptr<Environment> NewMazeProbe(Body body, const Layout& layout, Point start,
                                          Point ball = {});

}  // namespace empower
