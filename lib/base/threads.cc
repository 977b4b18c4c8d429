#include "lib/base/threads.h"

#include <absl/strings/str_split.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <sstream>
#include <thread>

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

int AvailableCores() {
  static const int kCores = [] {
    cpu_set_t set;
    const double allowed = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
    const std::optional<double> quota =
        CpuQuota(ReadFile("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
    // Rounded down: a throttled thread holds up the ones that wait for it.
    return static_cast<int>(std::clamp(quota.value_or(allowed), 1.0, allowed));
  }();
  return kCores;
}

absl::Status ParallelFor(int64_t count, int threads,
                         const std::function<absl::Status(int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  absl::Mutex mu;
  absl::Status failure;
  const auto drain = [&] {
    for (int64_t index = next++; index < count; index = next++) {
      if (const absl::Status status = Catching([&] { return work(index); }); !status.ok()) {
        next = count;
        const absl::MutexLock lock(mu);
        failure.Update(status);
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (int64_t i = 1; i < std::min<int64_t>(threads, count); ++i) helpers.emplace_back(drain);
    drain();
  }
  return failure;
}

absl::Status TaskGroup::RunUntilFirstEnds(const std::vector<std::function<absl::Status()>>& tasks) {
  absl::Status first;
  std::once_flag once;
  std::vector<std::jthread> threads;
  threads.reserve(tasks.size());
  for (const auto& task : tasks) {
    threads.emplace_back([&] {
      const absl::Status status = Catching(task);
      std::call_once(once, [&] { first = status; });
      source_.request_stop();
    });
  }
  threads.clear();
  return first;
}

bool SleepUnlessStopped(absl::Duration duration, const std::stop_token& stop) {
  std::mutex mu;
  std::unique_lock lock(mu);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoMilliseconds(duration),
                                         [] { return false; });
  return !stop.stop_requested();
}

absl::Status CheckNotStopped(const std::stop_token& stop) {
  return stop.stop_requested() ? absl::CancelledError("interrupted") : absl::OkStatus();
}

std::stop_token StopOnSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup asks for SIGHUP to be ignored, which blocking it would undo.
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error with a message.

  const std::stop_source source;
  std::thread([signals, source] {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    // Every file is replaced whole, so cutting a slow stage short damages nothing.
    const absl::Time deadline = absl::Now() + absl::Seconds(9);
    while (absl::Now() < deadline) {
      const timespec left = absl::ToTimespec(deadline - absl::Now());
      if (sigtimedwait(&signals, nullptr, &left) == SIGINT) break;
    }
    _exit(128 + SIGINT);
  }).detach();
  return source.get_token();
}

}  // namespace empower
