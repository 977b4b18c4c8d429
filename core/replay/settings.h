#pragma once

#include <cstdint>

#include "lib/base/settings.h"

namespace empower {

struct ReplaySettings {
  int64_t capacity_bytes = int64_t{512} << 20;
  double idle_seconds = 60;

  void Bind(SettingsTable& table) {
    table.Add("replay.capacity_bytes", capacity_bytes, {1024, 1e13},
              "room for online episodes; the oldest go first");
    table.Add("replay.idle_seconds", idle_seconds, {0.1, 1e6},
              "silence after which an episode counts as truncated", kNotOnLearning);
  }
};

}  // namespace empower
