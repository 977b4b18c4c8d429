#include "lib/base/cpu_quota.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <sstream>
#include <vector>

namespace empower {
namespace {

// Version 2 has "QUOTA PERIOD" in one file and version 1 has them in two. No limit is "max" or -1.
std::optional<double> QuotaOf(const fs::path& group) {
  std::stringstream text;
  for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
    text << ReadFile(group / name).value_or("") << ' ';
  }
  double quota = 0;
  double period = 0;
  if (text >> quota >> period && quota > 0 && period > 0) return quota / period;
  return std::nullopt;
}

}  // namespace

std::optional<double> CpuQuota(std::string_view groups, const fs::path& root) {
  std::optional<double> least;
  for (const std::string_view line : absl::StrSplit(groups, '\n')) {
    // ID:CONTROLLERS:PATH, where version 2 names no controllers.
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(parts[1], ',');
    if (!parts[1].empty() && !std::ranges::contains(controllers, "cpu")) continue;
    const fs::path mount = parts[1].empty() ? root : root / "cpu";
    // A container may see its own group at the top, whatever the path says.
    for (fs::path group = fs::path(parts[2]).relative_path();; group = group.parent_path()) {
      if (const auto quota = QuotaOf(mount / group))
        least = std::min(least.value_or(*quota), *quota);
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace empower
