#include "lib/report/comparison_report.h"

#include <absl/strings/str_format.h>

#include <array>
#include <cmath>

#include "lib/base/json.h"

namespace empower {
namespace {

struct NamedMeasure {
  const char* key;
  const char* label;
  Measure measure;
};

constexpr std::array<NamedMeasure, 3> kMeasures = {
    {{"success", "Final success", &RunRecord::FinalSuccess},
     {"mean_success", "Mean over the run", &RunRecord::MeanSuccess},
     {"coverage", "Coverage", &RunRecord::Coverage}}};

std::string Margin(Interval interval) {
  return std::isfinite(interval.margin) ? absl::StrFormat(" ± %.2f", interval.margin) : "";
}

std::string Verdict(Interval difference) {
  if (difference.Contains(0)) return "no clear difference";
  return difference.mean > 0 ? "higher" : "lower";
}

// Each method with each one before it.
std::vector<std::pair<const MethodRecord*, const MethodRecord*>> Pairs(
    const std::vector<MethodRecord>& methods) {
  std::vector<std::pair<const MethodRecord*, const MethodRecord*>> pairs;
  for (size_t before = 0; before < methods.size(); ++before) {
    for (size_t i = before + 1; i < methods.size(); ++i)
      pairs.emplace_back(&methods[i], &methods[before]);
  }
  return pairs;
}

std::vector<std::string> Heading(std::vector<std::string> first) {
  for (const NamedMeasure& named : kMeasures) first.emplace_back(named.label);
  return first;
}

Table MethodTable(const ComparisonReport& report) {
  Table table{.heading = "Methods",
              .caption = absl::StrFormat("Means over seeds (%d), with 95%% intervals. Coverage is "
                                         "the share of cells visited while exploring.",
                                         report.methods.front().runs.size()),
              .rows = {Heading({"Method"})}};
  table.rows[0].push_back(absl::StrFormat("Median steps to %g", report.level));
  for (const Landmark& landmark : report.plan.landmarks)
    table.rows[0].push_back("Steps at " + landmark.name);
  for (const MethodRecord& method : report.methods) {
    std::vector<std::string>& row = table.rows.emplace_back(1, method.name);
    for (const NamedMeasure& named : kMeasures) {
      const Interval interval = method.Summarise(named.measure);
      row.push_back(absl::StrFormat("%.2f%s", interval.mean, Margin(interval)));
    }
    const std::optional<double> steps = method.StepsToReach(report.level);
    row.push_back(steps.has_value() ? absl::StrFormat("%.0f", *steps) : "not reached");
    for (const Landmark& landmark : report.plan.landmarks)
      row.push_back(absl::StrFormat("%.0f%%", 100 * method.ShareOfVisits(landmark.areas)));
  }
  return table;
}

Table DifferenceTable(const std::vector<MethodRecord>& methods) {
  Table table{.heading = "Differences",
              .caption =
                  "Paired by seed, with 95% intervals. Where methods are equal, chance makes about "
                  "one verdict in twenty clear.",
              .rows = {Heading({"Method", "Against"})}};
  for (const auto& [method, other] : Pairs(methods)) {
    std::vector<std::string>& row = table.rows.emplace_back(std::vector{method->name, other->name});
    for (const NamedMeasure& named : kMeasures) {
      const Interval difference = method->DifferenceFrom(*other, named.measure);
      row.push_back(
          absl::StrFormat("%+.2f%s, %s", difference.mean, Margin(difference), Verdict(difference)));
    }
  }
  return table;
}

Table SeedTable(const std::vector<MethodRecord>& methods) {
  Table table{.heading = "Seeds", .caption = "Final success by seed.", .rows = {{"Method"}}};
  for (const RunRecord& run : methods.front().runs) table.rows[0].push_back(absl::StrCat(run.seed));
  for (const MethodRecord& method : methods) {
    std::vector<std::string>& row = table.rows.emplace_back(1, method.name);
    for (const RunRecord& run : method.runs)
      row.push_back(absl::StrFormat("%.2f", run.FinalSuccess().value));
  }
  return table;
}

// An infinite margin becomes null.
Json JsonOf(Interval interval) { return {{"mean", interval.mean}, {"margin", interval.margin}}; }
Json JsonOf(std::optional<double> steps) { return steps.has_value() ? Json(*steps) : Json(); }

}  // namespace

std::vector<Table> ComparisonReport::Tables() const {
  if (methods.size() == 1) return {MethodTable(*this), SeedTable(methods)};
  return {MethodTable(*this), DifferenceTable(methods), SeedTable(methods)};
}

std::string ComparisonReport::ToJson() const {
  Json json = {{"level", level}, {"methods", Json::array()}, {"differences", Json::array()}};
  for (const MethodRecord& method : methods) {
    Json entry = {{"method", method.name}, {"steps_to_level", JsonOf(method.StepsToReach(level))}};
    for (const NamedMeasure& named : kMeasures)
      entry[named.key] = JsonOf(method.Summarise(named.measure));
    for (const RunRecord& run : method.runs) {
      Json own = {{"seed", run.seed},
                  {"seconds", run.seconds},
                  {"steps_to_level", JsonOf(run.StepsToReach(level))}};
      for (const NamedMeasure& named : kMeasures) own[named.key] = (run.*named.measure)().value;
      entry["runs"].push_back(own);
    }
    json["methods"].push_back(entry);
  }
  for (const auto& [method, other] : Pairs(methods)) {
    Json entry = {{"method", method->name}, {"against", other->name}};
    for (const NamedMeasure& named : kMeasures) {
      const Interval difference = method->DifferenceFrom(*other, named.measure);
      entry[named.key] = JsonOf(difference);
      entry[named.key]["verdict"] = Verdict(difference);
    }
    json["differences"].push_back(entry);
  }
  return json.dump();
}

std::string ComparisonReport::ToCsv() const {
  std::string csv = "method,seed,updates,env_steps,success,episodes\n";
  for (const MethodRecord& method : methods) {
    for (const RunRecord& run : method.runs) {
      for (const auto& [update, point] : run.curve) {
        absl::StrAppendFormat(&csv, "%s,%d,%d,%.0f,%g,%d\n", method.name, run.seed, update,
                              point.env_steps, point.success, point.episodes);
      }
    }
  }
  return csv;
}

}  // namespace empower
