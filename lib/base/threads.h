#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// The tightest CPU quota, in cores, on a process's control groups and their ancestors. `groups` is
// the text of /proc/PID/cgroup and `root` is where they are mounted. Takes cgroup v1 and v2.
std::optional<double> CpuQuota(std::string_view groups, const fs::path& root);

// The whole cores that this process may use, by its affinity and its container's CPU quota.
int AvailableCores();

// Calls `work` for each index in [0, count), on up to `threads` threads including the caller's.
// After a failure no further index is started, and that failure is returned.
absl::Status ParallelFor(int64_t count, int threads,
                         const std::function<absl::Status(int64_t)>& work);

// Long-running tasks that end together.
class TaskGroup {
 public:
  explicit TaskGroup(const std::stop_token& outer)
      : link_(outer, [this] { source_.request_stop(); }) {}

  // What the tasks must heed. `outer` stops it too.
  std::stop_token stop() const { return source_.get_token(); }
  // Runs each task on its own thread. When one returns, stops and awaits the others, and returns
  // that one's status.
  absl::Status RunUntilFirstEnds(const std::vector<std::function<absl::Status()>>& tasks);

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> link_;
};

// Sleeps; returns false at once if a stop is requested.
bool SleepUnlessStopped(absl::Duration duration, const std::stop_token& stop);

// CANCELLED once a stop is requested.
absl::Status CheckNotStopped(const std::stop_token& stop);

// A token that SIGINT, SIGTERM or SIGHUP stops. The process is ended nine seconds later if it is
// still there, or at once by a further SIGINT. Call it once, before any other thread starts.
std::stop_token StopOnSignals();

}  // namespace empower
