#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/status.h"

namespace empower {

// A user's world, as docs/own-environments.md defines its keys.
struct Description {
  // Checks all that can be checked without the model.
  static absl::StatusOr<Description> Parse(const std::string& yaml);

  std::vector<int64_t> positions;
  std::vector<int64_t> goal;
  Box bounds;
  int64_t episode_steps = 200;

  // Either these two,
  int64_t observation_size = 0;
  int64_t action_size = 0;
  // or these.
  std::string model;
  std::vector<std::vector<double>> goals;
  double goal_radius = 0;
  int64_t physics_steps = 5;
  double start_noise = 0.01;
};

}  // namespace empower
