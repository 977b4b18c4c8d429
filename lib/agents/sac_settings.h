#pragma once

#include <cstdint>

#include "lib/base/settings.h"
#include "lib/nn/mlp_shape.h"

namespace empower {

struct SacSettings {
  int64_t width = 256;
  int64_t depth = 2;
  double learning_rate = 1e-3;
  double discount = 0.98;
  double polyak = 0.005;
  double temperature = 0.2;

  MlpShape Shape(int64_t inputs, int64_t outputs) const {
    return {inputs, width, depth, outputs, /*layer_norm=*/false};
  }

  void Bind(SettingsTable& table) {
    table.Add("sac.width", width, {1, 4096}, "units in each hidden layer");
    table.Add("sac.depth", depth, {1, 16}, "hidden layers");
    table.Add("sac.learning_rate", learning_rate, {0, 1}, "Adam's step size");
    table.Add("sac.temperature", temperature, {1e-6, 100}, "first weight of the entropy");
    table.AddUnlisted("sac.discount", discount, {0, 1});
    table.AddUnlisted("sac.polyak", polyak, {0, 1});
  }
};

}  // namespace empower
