#include "lib/base/settings.h"

#include <absl/functional/overload.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <yaml-cpp/emitfromevents.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <sstream>

#include "lib/base/names.h"

namespace empower {
namespace {

absl::Status Flatten(const YAML::Node& mapping, const std::string& section, SettingValues& values) {
  for (const auto& item : mapping) {
    const std::string key = section + item.first.Scalar();
    const bool is_section = section.empty() && !key.empty() && !key.contains('.');
    if (is_section && (item.second.IsMap() || item.second.IsNull())) {
      RETURN_IF_ERROR(Flatten(item.second, key + ".", values));
    } else if (!item.second.IsScalar()) {
      return Invalid("line ", item.first.Mark().line + 1, ": ", key, " needs a single value");
    } else if (!values.emplace(key, item.second.Scalar()).second) {
      return Invalid("line ", item.first.Mark().line + 1, ": ", key, " is given twice");
    }
  }
  return absl::OkStatus();
}

// At a stray token such as a comma, yaml-cpp yields empty documents until memory runs out.
absl::Status CheckDocumentsEnd(const std::string& text) {
  struct Marker : YAML::EmitFromEvents {
    using EmitFromEvents::EmitFromEvents;
    void OnDocumentStart(const YAML::Mark& start) override { mark = start; }
    YAML::Mark mark = YAML::Mark::null_mark();
  };
  std::istringstream input(text);
  YAML::Parser parser(input);
  YAML::Emitter unused;
  Marker marker(unused);
  for (int before = -1; parser.HandleNextDocument(marker); before = marker.mark.pos) {
    if (marker.mark.pos == before)
      return Invalid("line ", marker.mark.line + 1, ": unexpected character");
  }
  return absl::OkStatus();
}

}  // namespace

std::string SettingsTable::Entry::Text() const {
  return std::visit(absl::Overload{[](const auto* value) { return std::format("{}", *value); },
                                   [](const std::optional<double>* value) {
                                     return value->has_value() ? std::format("{}", **value)
                                                               : "auto";
                                   }},
                    field);
}

std::string SettingsTable::Entry::Allowed() const {
  if (std::holds_alternative<bool*>(field)) return "true or false";
  if (std::holds_alternative<std::string*>(field)) return absl::StrJoin(choices, " or ");
  return absl::StrFormat("%sa %snumber from %.10g to %.10g",
                         std::holds_alternative<std::optional<double>*>(field) ? "auto or " : "",
                         std::holds_alternative<int64_t*>(field) ? "whole " : "", range.min,
                         range.max);
}

bool SettingsTable::Entry::Parse(std::string_view text) const {
  double number = 0;
  const bool in_range =
      absl::SimpleAtod(text, &number) && number >= range.min && number <= range.max;
  const auto store = [](bool valid, auto* target, auto value) {
    if (valid) *target = value;
    return valid;
  };
  return std::visit(
      absl::Overload{
          [&](double* target) { return store(in_range, target, number); },
          // Through a double, so that 1e6 is a whole number too.
          [&](int64_t* target) {
            return store(in_range && number == std::floor(number), target, std::llround(number));
          },
          [&](std::optional<double>* target) {
            return store(text == "auto", target, std::nullopt) || store(in_range, target, number);
          },
          [&](bool* target) { return absl::SimpleAtob(text, target); },
          [&](std::string* target) {
            return store(std::ranges::contains(choices, text), target, text);
          }},
      field);
}

void SettingsTable::Add(std::string key, bool& field, std::string help) {
  entries_.push_back({.key = std::move(key), .field = &field, .help = std::move(help)});
}

void SettingsTable::Add(std::string key, std::string& field, std::vector<std::string> choices,
                        std::string help) {
  entries_.push_back({.key = std::move(key),
                      .field = &field,
                      .choices = std::move(choices),
                      .help = std::move(help)});
}

absl::Status SettingsTable::Set(std::string_view key, std::string_view text) {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  if (entry == entries_.end()) {
    std::vector<std::string> keys(entries_.size());
    std::ranges::transform(entries_, keys.begin(), &Entry::key);
    return UnknownName("setting", key, keys);
  }
  if (!entry->Parse(text)) return Invalid(key, " is '", text, "'; it must be ", entry->Allowed());
  return absl::OkStatus();
}

absl::Status SettingsTable::SetAll(const SettingValues& values) {
  for (const auto& [key, text] : values) RETURN_IF_ERROR(Set(key, text));
  return absl::OkStatus();
}

absl::Status SettingsTable::Assign(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) return Invalid("'", assignment, "' is not key=value");
  return Set(absl::StripAsciiWhitespace(assignment.substr(0, equals)),
             absl::StripAsciiWhitespace(assignment.substr(equals + 1)));
}

absl::StatusOr<SettingValues> ParseSettings(const std::string& yaml) {
  SettingValues values;
  try {
    RETURN_IF_ERROR(CheckDocumentsEnd(yaml));
    for (const YAML::Node& document : YAML::LoadAll(yaml)) {
      if (!document.IsMap() && !document.IsNull()) return Invalid("expected lines of 'key: value'");
      RETURN_IF_ERROR(Flatten(document, "", values));
    }
  } catch (const YAML::Exception& error) {
    return Invalid("line ", error.mark.line + 1, ": ", error.msg);
  }
  return values;
}

absl::Status SettingsTable::ApplyYaml(const std::string& text) {
  ASSIGN_OR_RETURN(const SettingValues values, ParseSettings(text));
  return SetAll(values);
}

SettingValues SettingsTable::Values(std::optional<Effect> only) const {
  SettingValues values;
  for (const Entry& entry : entries_) {
    if (entry.effect == only.value_or(entry.effect)) values[entry.key] = entry.Text();
  }
  return values;
}

std::string SettingsTable::ToYaml(const SettingValues& defaults) const {
  std::string yaml;
  for (const Entry& entry : entries_) {
    const auto usual = defaults.find(entry.key);
    if (entry.help.empty() && usual != defaults.end() && usual->second == entry.Text()) continue;
    absl::StrAppendFormat(&yaml, "%-40s # %s\n", absl::StrCat(entry.key, ": ", entry.Text()),
                          entry.help);
  }
  return yaml;
}

absl::Status CheckResumable(std::string_view output, const SettingValues& stored,
                            const SettingValues& wanted, std::string_view remedy) {
  std::vector<std::string> changes;
  for (const auto& [key, value] : wanted) {
    const auto before = stored.find(key);
    if (before != stored.end() && before->second != value) {
      changes.push_back(absl::StrCat(key, " was ", before->second, ", now ", value));
    }
  }
  if (changes.empty()) return absl::OkStatus();
  return Refused(output, " was made differently (", absl::StrJoin(changes, "; "),
                 "). Choose another --out, or ", remedy);
}

}  // namespace empower
