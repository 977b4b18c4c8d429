#pragma once

#include <cstdint>
#include <string>

#include "lib/base/settings.h"
#include "lib/envs/world.h"

namespace empower {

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

  void Bind(SettingsTable& table) {
    table.Add("run.task", task, TaskNames(), "paper, ogbench, or ogbench-1 to ogbench-5");
    table.Add("run.env_steps", env_steps, {0, 1e10},
              "length of the run; 0 is the environment's own", kNotOnLearning);
    table.Add("run.offline_updates", offline_updates, {0, 1e10}, "updates before any acting");
    table.Add("run.warmup_steps", warmup_steps, {0, 1e10},
              "steps before the first online update, up to half of the run");
    table.Add("run.updates_per_step", updates_per_step, {1e-3, 100}, "the pace after that");
    table.Add("run.slack_steps", slack_steps, {0, 1e9}, "how far actors may run ahead of the pace");
    table.Add("run.publish_interval", publish_interval, {1, 1e9}, "updates between new weights");
    table.Add("run.evaluations", evaluations, {1, 1000}, "evenly spaced over the online updates");
    table.Add("run.evaluation_episodes", evaluation_episodes, {1, 10'000}, "in each but the final");
    table.Add("run.final_episodes", final_episodes, {1, 10'000}, "in the final evaluation");
    table.Add("run.threads", threads, {0, 1024}, "most cores for the learner; 0 is all",
              kNotOnLearning);
    table.Add("run.checkpoint_seconds", checkpoint_seconds, {0.1, 1e6}, "time between checkpoints",
              kNotOnLearning);
  }
};

struct ActorSettings {
  int64_t envs = 8;
  int64_t chunk_steps = 25;
  double skill_share = 0;
  int64_t skill_steps = 50;

  void Bind(SettingsTable& table) {
    table.Add("actor.envs", envs, {1, 256}, "environments that each actor steps together",
              kNotOnLearning);
    table.Add("actor.chunk_steps", chunk_steps, {1, 1000}, "steps of each between sends to replay",
              kNotOnLearning);
    table.Add("actor.skill_share", skill_share, {0, 1},
              "share of the time spent on random skills of the estimator");
    table.Add("actor.skill_steps", skill_steps, {1, 10'000}, "steps for which one is followed");
  }
};

}  // namespace empower
