#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <type_traits>

#include "lib/base/status.h"

namespace empower {

struct StepResult {
  float reward = 0;
  bool success = false;
  bool terminated = false;  // The episode ended by its own rules.
  bool truncated = false;   // It reached the step limit.
  bool unstable = false;    // The simulator failed; the whole episode must be dropped.

  bool ended() const { return terminated || truncated || unstable; }
  // The same step in a task that a success ends.
  StepResult EndingOnSuccess() const {
    return {.reward = reward,
            .success = success,
            .terminated = success,
            .truncated = truncated && !success,
            .unstable = unstable};
  }
};

// One simulated episode at a time. Not thread-safe, but separate objects share nothing. Spans stay
// valid until the next Reset or Step.
class Environment {
 public:
  virtual ~Environment() = default;

  // Equal seeds and actions give equal episodes.
  virtual void Reset(uint64_t seed) = 0;
  // Actions lie in [-1, 1].
  virtual StepResult Step(std::span<const float> action) = 0;
  virtual std::span<const float> observation() const = 0;
};

// A sparse-reward task: reach the goal.
class GoalTask : public Environment {
 public:
  // An observation in which the goal is reached. Fixed within an episode.
  virtual std::span<const float> goal() const = 0;
};

// A scripted episode for a dataset. It runs to its step limit, and a success only counts a goal.
class Tour : public Environment {
 public:
  // What the script wants next: the input of the world's expert or, if it has none, the action.
  virtual std::span<const float> command() const = 0;
  // The standard deviation of the Gaussian noise that the collector adds to each action.
  virtual double action_noise() const = 0;
  virtual std::span<const double> qpos() const = 0;
  virtual std::span<const double> qvel() const = 0;
};

// Calls `play(attempt)` until it returns an episode rather than nullopt, which stands for one in
// which the simulator became unstable. Those are counted in `dropped`.
template <typename Play>
absl::StatusOr<typename std::invoke_result_t<Play, int>::value_type> FirstStableEpisode(
    std::atomic<int64_t>& dropped, const Play& play) {
  constexpr int kMaxAttempts = 20;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt, ++dropped) {
    if (auto episode = play(attempt)) return *std::move(episode);
  }
  return absl::InternalError(
      absl::StrCat("the simulator was unstable in ", kMaxAttempts, " episodes in a row"));
}

}  // namespace empower
