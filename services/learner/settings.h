#pragma once

#include <cstdint>
#include <string>

#include "lib/base/settings.h"

namespace empower {

// What is learned and how. The defaults are the `fast` preset.
struct LearnerSettings {
  int64_t width = 256;
  int64_t depth = 3;
  int64_t embedding_size = 64;
  bool standardise = true;
  double position_gain = 2;
  int64_t position_octaves = 3;
  std::string goal = "position";

  int64_t batch_size = 256;
  double online_fraction = 0.5;
  double learning_rate = 6e-4;

  int64_t critic_heads = 1;
  std::string critic_loss = "softmax";
  double discount = 0.99;

  double actor_discount = 1;
  double temperature = 0.1;
  double target_entropy = -0.5;
  double anchor_weight = 0.5;
  double averaging = 0.002;

  double bonus_weight = 10;
  int64_t bonus_heads = 1;
  int64_t bonus_width = 128;
  int64_t bonus_depth = 2;

  void Bind(SettingsTable& table);
};

// The task, and when things happen.
struct RunSettings {
  std::string task = "paper";
  int64_t env_steps = 0;
  int64_t offline_updates = 15'000;
  int64_t warmup_steps = 10'000;
  double updates_per_step = 0.1;
  int64_t slack_steps = 400;
  int64_t publish_interval = 100;
  int64_t evaluations = 5;
  int64_t evaluation_episodes = 25;
  int64_t final_episodes = 100;
  int64_t threads = 2;
  double checkpoint_seconds = 20;

  void Bind(SettingsTable& table);
};

}  // namespace empower
