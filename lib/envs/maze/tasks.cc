#include "lib/envs/maze/tasks.h"

#include <limits>
#include <utility>
#include <vector>

#include "lib/envs/maze/episode.h"
#include "lib/envs/task_choice.h"

namespace empower {
namespace {

constexpr Cell kCorner{.row = 1, .column = 1};

class MazeTask final : public GoalTask {
 public:
  MazeTask(Body body, const Layout& layout, std::vector<Setting> settings, bool noisy,
           int64_t steps)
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

class MazeProbe final : public Environment {
 public:
  MazeProbe(Body body, const Layout& layout, Point start, Point ball)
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

std::vector<Route> PaperRoutes(const Layout& layout) {
  std::vector<Route> routes;
  for (const auto& [cell, distance] : layout.Distances(kCorner)) {
    if (distance > 0 && layout.grid[cell.row][cell.column] != 'I') {
      routes.push_back({.start = kCorner, .goal = cell});
    }
  }
  return routes;
}

}  // namespace

std::unique_ptr<GoalTask> NewTaskAmong(Body body, const Layout& layout,
                                       std::vector<Setting> settings, bool noisy, int64_t steps) {
  return std::make_unique<MazeTask>(body, layout, std::move(settings), noisy, steps);
}

absl::StatusOr<std::unique_ptr<GoalTask>> NewMazeTask(Body body, const Layout& layout,
                                                      std::string_view task) {
  ASSIGN_OR_RETURN(const std::vector<Route> routes,
                   task == "paper" ? PaperRoutes(layout) : ChooseTasks(layout.tasks, task));
  std::vector<Setting> settings;
  settings.reserve(routes.size());
  for (const Route& route : routes)
    settings.push_back({.start = route.start.centre(), .goal = route.goal.centre()});
  return NewTaskAmong(body, layout, settings, task != "paper");
}

std::unique_ptr<Environment> NewMazeProbe(Body body, const Layout& layout, Point start,
                                          Point ball) {
  return std::make_unique<MazeProbe>(body, layout, start, ball);
}

}  // namespace empower
