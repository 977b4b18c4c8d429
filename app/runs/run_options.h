#pragma once

#include <cstdint>
#include <string>

#include "app/settings.h"
#include "core/run/run_job.h"

namespace empower {

// What describes an online run, which `run`, `demo` and `serve learner` share.
struct RunOptions {
  std::string env;
  std::string method;
  std::string task;
  int64_t steps = 0;
  int64_t seed = 0;
  std::string device = "auto";
  std::string out;
  SettingsSource settings;

  // The settings with --method, --task and --steps folded in. Unless the run starts `afresh`, one
  // from an earlier release keeps the defaults that it began with.
  absl::StatusOr<Settings> Resolve(bool afresh = false) const;
  absl::StatusOr<RunJob> Job(const Settings& resolved) const;
};

}  // namespace empower
