#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"
#include "cli/settings.h"
#include "services/learner/run_job.h"

namespace empower {

// The flags that describe an online run, which `run`, `demo` and `serve learner` share.
struct RunFlags {
  std::string env;
  std::string method;
  std::string task;
  int64_t steps = 0;
  int64_t seed = 0;
  std::string device = "auto";
  std::string out;
  SettingsFlags settings;

  // Those that `compare` has too.
  void DeclareShared(Flags& flags);
  // The flags besides --env and --out.
  void DeclareLearning(Flags& flags);
  void Declare(Flags& flags);
  // The settings with --method, --task and --steps folded in. Unless the run starts `afresh`, one
  // from an earlier release keeps the defaults that it began with.
  absl::StatusOr<Settings> Resolve(bool afresh = false) const;
  absl::StatusOr<RunJob> Job(const Settings& resolved) const;
};

}  // namespace empower
