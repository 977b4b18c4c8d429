#include "core/run/history.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "lib/data/metadata.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(History, updates, env_steps, seconds, rows)

void History::Record(Row diagnostics) {
  diagnostics["updates"] = static_cast<double>(updates);
  diagnostics["env_steps"] = static_cast<double>(env_steps);
  diagnostics["seconds"] = seconds;
  rows[updates] = std::move(diagnostics);
}

Path History::SuccessCurve() const {
  Path curve;
  for (const auto& [update, row] : rows) {
    if (row.contains("success"))
      curve.push_back({.x = row.at("env_steps"), .y = row.at("success")});
  }
  return curve;
}

std::string History::ToCsv() const {
  std::vector<std::string> columns = {"env_steps", "updates", "seconds", "success"};
  for (const auto& [update, row] : rows) {
    for (const auto& [name, value] : row) {
      if (!std::ranges::contains(columns, name)) columns.push_back(name);
    }
  }
  std::string csv = absl::StrJoin(columns, ",") + "\n";
  for (const auto& [update, row] : rows) {
    std::vector<std::string> cells(columns.size());
    for (const auto& [name, value] : row) {
      // Counters keep all of their digits.
      cells[std::ranges::find(columns, name) - columns.begin()] =
          absl::StrFormat("%.*g", std::abs(value) < 1e5 ? 6 : 12, value);
    }
    absl::StrAppend(&csv, absl::StrJoin(cells, ","), "\n");
  }
  return csv;
}

void History::Save(TensorFile& file) const { file.metadata["history"] = Json(*this).dump(); }

absl::StatusOr<History> History::Load(const TensorFile& file) {
  return MetadataAs<History>(file, "history");
}

}  // namespace empower
