#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/run/settings.h"

namespace empower {

// When things happen in a run. Updates are numbered from 1.
class Schedule {
 public:
  // `settings.env_steps` must be positive.
  explicit Schedule(const RunSettings& settings) : settings_(settings) {
    settings_.warmup_steps = std::min(settings.warmup_steps, settings.env_steps / 2);
  }

  int64_t total_updates() const {
    const auto paced_steps = static_cast<double>(settings_.env_steps - settings_.warmup_steps);
    return settings_.offline_updates +
           std::llround(std::ceil(paced_steps * settings_.updates_per_step));
  }

  bool IsOffline(int64_t update) const { return update <= settings_.offline_updates; }

  // The environment steps that must have arrived before an update.
  int64_t StepsNeeded(int64_t update) const {
    if (IsOffline(update)) return 0;
    if (update >= total_updates()) return settings_.env_steps;
    const auto paced = static_cast<double>(update - settings_.offline_updates);
    return settings_.warmup_steps + std::llround(std::floor(paced / settings_.updates_per_step));
  }

  // The most that actors may have sent by then, give or take one request.
  int64_t StepsAllowed(int64_t update) const {
    if (IsOffline(update)) return 0;
    return std::min(StepsNeeded(update) + settings_.slack_steps, settings_.env_steps);
  }

  // Through the online updates, from 0 to 1.
  double Progress(int64_t update) const {
    return static_cast<double>(std::max<int64_t>(update - settings_.offline_updates, 0)) /
           static_cast<double>(total_updates() - settings_.offline_updates);
  }

  // After the offline updates, and then evenly to the end.
  bool IsEvaluated(int64_t update) const {
    const int64_t online = update - settings_.offline_updates;
    return online == 0 ||
           (online > 0 &&
            EndsPart(online, total_updates() - settings_.offline_updates, settings_.evaluations));
  }

  // Whether an update gets a row in the history.
  bool IsRecorded(int64_t update) const {
    return IsEvaluated(update) || EndsPart(update, total_updates(), /*parts=*/200);
  }

 private:
  // Whether `step` is the last of one of `parts` equal parts of 1 to `total`.
  static bool EndsPart(int64_t step, int64_t total, int64_t parts) {
    return step * parts / total > (step - 1) * parts / total;
  }

  RunSettings settings_;
};

}  // namespace empower
