#pragma once

#include <cstdint>

#include "lib/base/settings.h"

namespace empower {

struct ActorSettings {
  int64_t envs = 8;
  int64_t chunk_steps = 25;
  double skill_share = 0;
  int64_t skill_steps = 50;

  void Bind(SettingsTable& table) {
    table.Add("actor.envs", envs, {1, 256}, "environments that each actor steps together");
    table.Add("actor.chunk_steps", chunk_steps, {1, 1000}, "steps of each between sends to replay");
    table.Add("actor.skill_share", skill_share, {0, 1},
              "share of the time spent on random skills of the estimator");
    table.Add("actor.skill_steps", skill_steps, {1, 10'000}, "steps for which one is followed");
  }
};

}  // namespace empower
