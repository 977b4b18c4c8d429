#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "core/estimator/settings.h"
#include "lib/collect/expert.h"
#include "services/actor/settings.h"
#include "services/estimator/query_queue.h"
#include "services/learner/settings.h"
#include "services/replay/settings.h"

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

  void Bind(SettingsTable& table);
  std::string ToYaml() const;
};

// --preset, then --config, then each --set, the later overriding the earlier.
struct SettingsFlags {
  std::string preset = "fast";
  std::string config;
  std::vector<std::string> assignments;

  void Declare(Flags& flags);
  // `fast` depends on `env`. `defaults` take the place of the built-in ones.
  absl::StatusOr<Settings> Resolve(std::string_view env = "",
                                   const SettingValues& defaults = {}) const;
};

// `empower settings`
struct SettingsCommand final : Command {
  SettingsFlags settings;
  std::string env;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;
};

}  // namespace empower
