#include "app/settings.h"

#include <iostream>
#include <map>
#include <set>

#include "app/inputs.h"
#include "lib/base/json.h"
#include "lib/base/names.h"

namespace empower {

// configs/paper.yaml and configs/cube.yaml, embedded by the build.
std::string_view PaperPreset();
std::string_view CubePreset();

namespace {

// Constants that stored runs and saved settings files have as keys.
class FixedSettings {
 public:
  void Bind(SettingsTable& table) {
    for (auto& [key, value] : given_) table.Add(key, value, {0, 1e10}, "");
  }

  void WarnOfOtherValues() const {
    static std::set<std::string> told;  // A command may resolve its settings several times.
    for (const auto& [key, value] : FixedSettings().given_) {
      if (given_.at(key) != value && told.insert(key).second)
        std::cerr << key << " is no longer a setting; it is always " << value << '\n';
    }
  }

 private:
  std::map<std::string, double> given_ = {
      {"estimator.action_noise", 0.01}, {"estimator.policy_draws", 8},
      {"estimator.policy_skills", 16},  {"estimator.policy_states", 16},
      {"estimator.position_gain", 3},   {"expert.buffer_rows", 1e6},
      {"expert.updates_per_round", 4},  {"learner.position_gain", 2},
      {"sac.discount", 0.98},           {"sac.polyak", 0.005},
      {"supe.kl_weight", 0.1},          {"supe.temperature", 0.05}};
};

}  // namespace

void Settings::Bind(SettingsTable& table) {
  estimator.Bind(table);
  queue.Bind(table);
  learner.Bind(table);
  run.Bind(table);
  replay.Bind(table);
  actor.Bind(table);
  expert.Bind(table);
}

std::string Settings::ToYaml() const {
  Settings copy = *this;
  SettingsTable table;
  copy.Bind(table);
  return table.ToYaml();
}

absl::StatusOr<Settings> SettingsSource::Resolve(std::string_view env,
                                                 const SettingValues& defaults) const {
  Settings settings;
  SettingsTable table;
  settings.Bind(table);
  FixedSettings fixed;
  fixed.Bind(table);
  RETURN_IF_ERROR(table.SetAll(defaults));
  if (preset == "paper") {
    RETURN_IF_ERROR(table.ApplyYaml(std::string(PaperPreset())));
  } else if (preset != "fast") {
    return UnknownName("preset", preset, {"fast", "paper"});
  } else if (env == "cube-single") {
    RETURN_IF_ERROR(table.ApplyYaml(std::string(CubePreset())));
  }
  if (!config.empty()) {
    ASSIGN_OR_RETURN(const std::string yaml, ReadFile(config, /*max_bytes=*/1 << 20));
    RETURN_IF_ERROR(Within(config, table.ApplyYaml(yaml)));
  }
  for (const std::string& assignment : assignments) RETURN_IF_ERROR(table.Assign(assignment));
  fixed.WarnOfOtherValues();
  if (settings.estimator.is_gaussian() && !defaults.contains("estimator.model")) {
    SettingValues own = GaussianDefaults();
    own.insert(defaults.begin(), defaults.end());
    return Resolve(env, own);
  }
  // The Gaussian model's defaults are not for another that was asked for in its place.
  if (!settings.estimator.is_gaussian() && defaults.contains("estimator.model")) {
    SettingValues others = defaults;
    std::erase_if(others, [](const auto& entry) { return entry.first.starts_with("estimator."); });
    return Resolve(env, others);
  }
  return settings;
}

absl::StatusOr<Result> SettingsRequest::Run(const std::stop_token& /*stop*/) const {
  RETURN_IF_ERROR(OptionalWorld(env).status());
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve(env));
  return Result{.json = Json(ValuesOf(resolved)).dump(), .text = resolved.ToYaml()};
}

}  // namespace empower
