#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "lib/envs/maze/episode.h"

namespace empower {

// Where an episode starts and should end.
struct Setting {
  Point start;
  Point goal;
  Point ball;  // If there is one.
};

// Each episode has one of `settings`, with OGBench's noise on its places if it is `noisy`.
class MazeTask final : public GoalTask {
 public:
  MazeTask(Body body, const Layout& layout, std::vector<Setting> settings, bool noisy,
           int64_t steps = 1000)
      : episode_(body, layout, steps), settings_(std::move(settings)), noisy_(noisy) {}

  void Reset(uint64_t seed) override {
    episode_.rng = Rng(seed);
    const Setting setting = episode_.rng.Pick(settings_);
    const Point goal = Place(setting.goal);
    episode_.goal = goal;
    goal_ = ObservationAt(goal);
    const Point start = Place(setting.start);
    episode_.Start(start, episode_.simulation.has_ball() ? Place(setting.ball) : Point());
  }

  StepResult Step(std::span<const float> action) override {
    return episode_.Step(action).EndingOnSuccess();
  }

  std::span<const float> observation() const override { return episode_.observation; }
  std::span<const float> goal() const override { return goal_; }

 private:
  Point Place(Point point) { return noisy_ ? episode_.Near(point) : point; }

  // OGBench's goal observation: the pose after a few random actions, moved to `position`.
  std::vector<float> ObservationAt(Point position) {
    MazeSimulation& simulation = episode_.simulation;
    simulation.Reset({}, episode_.rng);
    std::vector<double> action(simulation.action_size());
    for (int step = 0; step < (simulation.has_ball() ? 10 : 5); ++step) {
      for (double& value : action) value = episode_.rng.Uniform(-1, 1);
      if (!simulation.Step(action)) return ObservationAt(position);
    }
    simulation.MoveTo(position);
    if (simulation.has_ball()) simulation.MoveBallTo(position);
    return simulation.Observe();
  }

  MazeEpisode episode_;
  std::vector<Setting> settings_;
  bool noisy_;
  std::vector<float> goal_;
};

// See World::NewProbe.
class MazeProbe final : public Environment {
 public:
  MazeProbe(Body body, const Layout& layout, Point start, Point ball = {})
      : episode_(body, layout, std::numeric_limits<int64_t>::max()), start_(start), ball_(ball) {}

  void Reset(uint64_t seed) override {
    episode_.rng = Rng(seed);
    episode_.Start(start_, ball_);
  }
  StepResult Step(std::span<const float> action) override { return episode_.Step(action); }
  std::span<const float> observation() const override { return episode_.observation; }

 private:
  MazeEpisode episode_;
  Point start_;
  Point ball_;
};

}  // namespace empower
