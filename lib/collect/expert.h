#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "lib/agents/sac_settings.h"
#include "lib/base/files.h"
#include "lib/base/settings.h"
#include "lib/base/status.h"
#include "lib/envs/world.h"

namespace empower {

// Turns a tour's command into an action. Thread-safe.
using Expert = std::function<std::vector<float>(std::span<const float> command)>;

// The expert stored in `weights`, checked against `world`; if the world has none, the identity.
absl::StatusOr<Expert> LoadExpert(const World& world, std::string_view weights);

struct ExpertSettings {
  SacSettings sac;
  int64_t envs = 128;
  int64_t batch_size = 512;
  int64_t random_steps = 10'000;
  int64_t updates_per_round = 4;
  int64_t buffer_rows = 1'000'000;

  void Bind(SettingsTable& table);
};

struct ExpertJob {
  ExpertSettings settings;
  int64_t env_steps = 0;
  uint64_t seed = 0;
};

// Trains the world's expert with SAC, and returns its weights file. Equal jobs give equal files on
// one kind of processor.
absl::StatusOr<std::string> TrainExpert(const World& world, const ExpertJob& job,
                                        const std::stop_token& stop);

// FAILED_PRECONDITION if `path` holds anything but an expert's weights.
absl::Status CheckIsNoOtherFile(const fs::path& path);
// FAILED_PRECONDITION, naming the differences, unless `job` made the weights file at `path`.
absl::Status CheckExpertIsFrom(const ExpertJob& job, const fs::path& path);

}  // namespace empower
