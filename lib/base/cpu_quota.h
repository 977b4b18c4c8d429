#pragma once

#include <optional>
#include <string_view>

#include "lib/base/files.h"

namespace empower {

// The tightest CPU quota, in cores, on a process's control groups and their ancestors. `groups` is
// the text of /proc/PID/cgroup and `root` is where they are mounted. Takes cgroup v1 and v2.
std::optional<double> CpuQuota(std::string_view groups, const fs::path& root);

}  // namespace empower
