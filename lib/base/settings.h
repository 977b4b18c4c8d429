#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/base/status.h"

namespace empower {

// Settings as text, by key: the form in which they are stored and compared.
using SettingValues = std::map<std::string, std::string>;

// Binds keys such as "estimator.skills" to the fields of settings structs. Parsing, validation,
// help and storage all follow from the one binding. The structs must outlive the table.
class SettingsTable {
 public:
  struct Range {
    double min;
    double max;
  };

  // Whether what has been learned so far depends on a setting. If not, it may change on resuming.
  enum class Effect : bool { kOnLearning, kNotOnLearning };

  // For int64_t, double, and optional<double>, whose empty value is written "auto".
  template <typename Number>
  void Add(const std::string& key, Number& field, Range range, const std::string& help,
           Effect effect = Effect::kOnLearning) {
    entries_.push_back(
        {.key = key, .field = &field, .range = range, .help = help, .effect = effect});
  }
  // As good as a constant, but a stored run may have set it and must go on with its value.
  void AddUnlisted(const std::string& key, auto& field, Range range) { Add(key, field, range, ""); }
  void Add(std::string key, bool& field, std::string help);
  void Add(std::string key, std::string& field, std::vector<std::string> choices, std::string help);

  // On error the field keeps its value.
  absl::Status Set(std::string_view key, std::string_view text);
  absl::Status SetAll(const SettingValues& values);
  // Takes "key=value".
  absl::Status Assign(std::string_view assignment);
  absl::Status ApplyYaml(const std::string& text);

  SettingValues Values(std::optional<Effect> only = std::nullopt) const;
  // The current values as commented YAML, which ApplyYaml reads back. Unlisted settings are left
  // out where they equal `defaults`.
  std::string ToYaml(const SettingValues& defaults = {}) const;

 private:
  struct Entry {
    std::string key;
    std::variant<int64_t*, double*, std::optional<double>*, bool*, std::string*> field;
    Range range{};
    std::vector<std::string> choices;
    std::string help;
    Effect effect = Effect::kOnLearning;

    std::string Text() const;
    std::string Allowed() const;
    bool Parse(std::string_view text) const;
  };

  std::vector<Entry> entries_;
};

inline constexpr auto kNotOnLearning = SettingsTable::Effect::kNotOnLearning;

// Takes a YAML mapping, nested ("estimator: {skills: 8}") or with dotted keys.
absl::StatusOr<SettingValues> ParseSettings(const std::string& yaml);

// The values of a struct that has `void Bind(SettingsTable&)`.
template <typename Settings>
SettingValues ValuesOf(Settings settings,
                       std::optional<SettingsTable::Effect> only = std::nullopt) {
  SettingsTable table;
  settings.Bind(table);
  return table.Values(only);
}

SettingValues LearningValuesOf(const auto& settings) {
  return ValuesOf(settings, SettingsTable::Effect::kOnLearning);
}

// The inverse of ValuesOf. Keys left out keep their defaults, and keys of no field are skipped.
template <typename Settings>
absl::StatusOr<Settings> SettingsFrom(SettingValues values) {
  Settings settings;
  SettingsTable table;
  settings.Bind(table);
  std::erase_if(
      values, [known = table.Values()](const auto& entry) { return !known.contains(entry.first); });
  RETURN_IF_ERROR(table.SetAll(values));
  return settings;
}

inline constexpr std::string_view kPassOverwrite = "pass --overwrite to replace it";

// FAILED_PRECONDITION, naming each difference, unless `wanted` continues the work that `output`
// holds. Only keys present in both are compared.
absl::Status CheckResumable(std::string_view output, const SettingValues& stored,
                            const SettingValues& wanted, std::string_view remedy = kPassOverwrite);

}  // namespace empower
