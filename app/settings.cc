#include "app/settings.h"

#include "app/inputs.h"
#include "lib/base/json.h"
#include "lib/base/names.h"

namespace empower {

// configs/paper.yaml and configs/cube.yaml, embedded by the build.
std::string_view PaperPreset();
std::string_view CubePreset();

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
  return table.ToYaml(ValuesOf(Settings()));
}

absl::StatusOr<Settings> SettingsSource::Resolve(std::string_view env,
                                                 const SettingValues& defaults) const {
  Settings settings;
  SettingsTable table;
  settings.Bind(table);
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
