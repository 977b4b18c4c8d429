#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lib/base/settings.h"

namespace empower {

// Of the `rnd` method. SUPE has its own for novelty.
struct RndSettings {
  double weight = 0.2;
  int64_t width = 128;
  int64_t depth = 2;
  int64_t outputs = 64;
  double learning_rate = 3e-4;
  double polyak = 0.02;
  int64_t memory = 200;

  void Bind(SettingsTable& table);
};

struct SupeSettings {
  int64_t skill_size = 8;
  int64_t skill_steps = 4;
  int64_t pretraining_updates = 5000;
  int64_t pretraining_rows = 128;
  int64_t encoder_width = 64;
  double kl_weight = 0.1;
  int64_t prior_steps = 5000;

  int64_t width = 128;
  int64_t critics = 2;
  double discount = 0.995;
  double polyak = 0.05;
  double temperature = 0.05;
  double novelty_weight = 8;
  int64_t novelty_width = 64;

  void Bind(SettingsTable& table);
};

// What is learned and how. The defaults are the `fast` preset.
struct LearnerSettings {
  std::string method = "crl";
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
  std::optional<double> stitching;

  double actor_discount = 1;
  double temperature = 0.1;
  double target_entropy = -0.5;
  double anchor_weight = 0.5;
  double averaging = 0.002;

  std::optional<double> bonus_weight;
  double bonus_pull = 0.2;
  double bonus_annealing = 0;
  std::string bonus_form = "episode";
  int64_t bonus_steps = 50;
  std::string bonus_source = "empowerment";
  int64_t bonus_heads = 1;
  int64_t bonus_width = 128;
  int64_t bonus_depth = 2;

  RndSettings rnd;
  SupeSettings supe;

  int64_t online_rows() const;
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
