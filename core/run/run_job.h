#pragma once

#include <cstdint>
#include <string>

#include "core/methods/settings.h"
#include "core/replay/offline_data.h"
#include "core/run/schedule.h"
#include "lib/agents/goal_policy.h"
#include "lib/base/settings.h"
#include "lib/envs/world.h"

namespace empower {

// The streams of random numbers under a run's seed.
enum RandomStream : uint8_t {
  kBatchStream,
  kUpdateStream,
  kEvaluationStream,
  kActorStream,
  kEpisodeIdStream
};

// One online run, as asked for.
struct RunJob {
  const World* world = nullptr;
  LearnerSettings learner;
  RunSettings run;
  uint64_t seed = 0;
  std::string device = "auto";

  int64_t env_steps() const {
    return run.env_steps > 0 ? run.env_steps : world->spec().default_env_steps;
  }
  Schedule schedule() const;
  PolicySpec policy_spec() const;
  LearningProblem ProblemOn(const DataInfo& data) const;
  BatchPlan BatchPlanFor(int64_t update) const;
  // All that must be equal for one run to continue another, given the dataset's and the model's
  // ids. An empty id is left out.
  SettingValues Identity(const std::string& data_id, const std::string& model_id) const;
};

}  // namespace empower
