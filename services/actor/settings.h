#pragma once

#include <cstdint>

#include "lib/base/settings.h"

namespace empower {

struct ActorSettings {
  int64_t envs = 8;
  int64_t chunk_steps = 25;

  void Bind(SettingsTable& table) {
    table.Add("actor.envs", envs, {1, 256}, "environments that each actor steps together");
    table.Add("actor.chunk_steps", chunk_steps, {1, 1000}, "steps of each between sends to replay");
  }
};

}  // namespace empower
