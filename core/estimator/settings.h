#pragma once

#include <cstdint>
#include <string>

#include "lib/base/settings.h"
#include "lib/nn/mlp_shape.h"

namespace empower {

// The defaults are the `fast` preset.
struct EstimatorSettings {
  std::string model = "cells";
  int64_t updates = 8000;
  int64_t threads = 2;
  double checkpoint_seconds = 20;

  int64_t skills = 50;
  int64_t width = 128;
  int64_t depth = 2;
  int64_t embedding_size = 64;
  int64_t position_octaves = 3;
  std::string future = "position";

  double discount = 0.99;
  int64_t batch_size = 128;
  double learning_rate = 2e-3;
  double polyak = 0.3;
  int64_t behaviour_updates = 3000;
  bool shuffle_actions = false;

  // Of the cell model alone.
  int64_t cells = 64;
  int64_t moves = 16;

  // Of the Gaussian model alone.
  bool standardise = true;
  double cloning_weight = 3e-4;
  double skill_spread = 1.5;
  int64_t readout_draws = 64;
  double position_gain = 3;  // The factor on standardised positions.
  double action_noise = 0.01;
  // A policy update takes this many states, skills at each, and antithetic pairs for its gradient.
  int64_t policy_states = 16;
  int64_t policy_skills = 16;
  int64_t policy_draws = 8;

  void Bind(SettingsTable& table);

  bool is_gaussian() const { return model == "gaussian"; }
  // The shape that all of the estimator's networks share.
  MlpShape Shape(int64_t inputs, int64_t outputs, bool layer_norm = true) const {
    return {inputs, width, depth, outputs, layer_norm};
  }
};

// The Gaussian model, with its own defaults where they differ from those above.
SettingValues GaussianDefaults();

}  // namespace empower
