#pragma once

#include <cstdint>
#include <string>

#include "lib/agents/goal_policy.h"
#include "lib/base/files.h"
#include "lib/base/settings.h"
#include "lib/envs/world.h"
#include "services/learner/schedule.h"
#include "services/learner/settings.h"

namespace empower {

// Where a run's identity has its world's fingerprint.

// One online run, as asked for.
struct RunJob {
  const World* world = nullptr;
  LearnerSettings learner;
  RunSettings run;
  uint64_t seed = 0;
  std::string device = "auto";
  fs::path out;

  int64_t env_steps() const {
    return run.env_steps > 0 ? run.env_steps : world->spec().default_env_steps;
  }
  // With an automatic stitching decided, for offline episodes of this mean length.
  RunJob ForEpisodesOf(double steps) const;
  Schedule schedule() const;
  PolicySpec policy_spec() const;
  // How many steps the method needs with each row of a batch.
  int64_t span() const { return learner.method == "rnd" ? 1 : policy_spec().skill_steps; }
  // All that must be equal for one run to continue another, given the dataset's and the model's
  // ids. An empty id is left out.
  SettingValues Identity(const std::string& data_id, const std::string& model_id) const;
};

}  // namespace empower
