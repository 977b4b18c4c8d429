#include "tests/support/toys.h"

#include <algorithm>
#include <array>

#include "lib/base/random.h"

namespace empower {

Dataset RandomWalks(int64_t episodes, int64_t rows, uint64_t seed) {
  Rng rng(seed);
  const auto draw = [&] { return static_cast<float>(rng.Uniform(-1, 1)); };
  Dataset data{.observations = {.columns = 2}, .actions = {.columns = 2}};
  for (int64_t episode = 0; episode < episodes; ++episode) {
    std::array position = {draw(), draw()};
    for (int64_t row = 0; row < rows; ++row) {
      const std::array action = {draw(), draw()};
      data.observations.Append(position);
      data.actions.Append(action);
      for (const int axis : {0, 1}) {
        position[axis] = std::clamp(position[axis] + (action[axis] / 10), -1.0F, 1.0F);
      }
    }
    data.episode_ends.push_back(data.observations.rows());
  }
  return data;
}

EstimatorSettings SmallEstimator(int64_t updates) {
  return {.updates = updates,
          .threads = 1,
          .skills = 8,
          .width = 32,
          .depth = 2,
          .embedding_size = 8,
          .discount = 0.9,
          .batch_size = 64,
          .learning_rate = 3e-3,
          .behaviour_updates = 200,
          .cells = 16,
          .moves = 8};
}

EstimatorSettings SmallGaussian(int64_t updates) {
  EstimatorSettings settings = SmallEstimator(updates);
  settings.model = "gaussian";
  settings.polyak = 0.05;
  return settings;
}

}  // namespace empower
