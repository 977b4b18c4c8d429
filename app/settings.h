#pragma once

#include <string>
#include <vector>

#include "app/result.h"
#include "core/estimator/settings.h"
#include "core/methods/settings.h"
#include "core/replay/settings.h"
#include "core/run/settings.h"
#include "lib/collect/expert.h"
#include "services/estimator/query_queue.h"

namespace empower {

// Every setting of the product, so that one file can serve all commands.
struct Settings {
  EstimatorSettings estimator;
  QueueSettings queue;
  LearnerSettings learner;
  RunSettings run;
  ReplaySettings replay;
  ActorSettings actor;
  ExpertSettings expert;

  // Whether a run needs an estimator, for a bonus or for its skills.
  bool UsesEstimator() const { return learner.bonus.is_on() || actor.skill_share > 0; }
  void Bind(SettingsTable& table);
  std::string ToYaml() const;
};

// --preset, then --config, then each --set, the later overriding the earlier.
struct SettingsSource {
  std::string preset = "fast";
  std::string config;
  std::vector<std::string> assignments;

  // `fast` depends on `env`. `defaults` take the place of the built-in ones.
  absl::StatusOr<Settings> Resolve(std::string_view env = "",
                                   const SettingValues& defaults = {}) const;
};

// `empower settings`
struct SettingsRequest {
  SettingsSource settings;
  std::string env;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

}  // namespace empower
