#pragma once

#include <cstdint>
#include <string>

#include "lib/base/settings.h"

namespace empower {

// The defaults are the `fast` preset.
struct EstimatorSettings {
  int64_t updates = 24'000;
  int64_t threads = 2;
  double checkpoint_seconds = 20;

  int64_t skills = 50;
  int64_t width = 128;
  int64_t depth = 3;
  int64_t embedding_size = 32;
  bool standardise = true;
  double position_gain = 3;
  int64_t position_octaves = 3;
  std::string future = "position";

  double discount = 0.99;
  int64_t batch_size = 256;
  double learning_rate = 1e-3;
  double polyak = 0.05;
  double cloning_weight = 3e-4;
  double skill_spread = 1.5;
  int64_t behaviour_updates = 3000;
  double action_noise = 0.01;
  int64_t policy_states = 16;
  int64_t policy_skills = 16;
  int64_t policy_draws = 8;
  int64_t readout_draws = 64;
  bool shuffle_actions = false;

  void Bind(SettingsTable& table);
};

}  // namespace empower
