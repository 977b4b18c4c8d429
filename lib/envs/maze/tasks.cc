#include "lib/envs/maze/tasks.h"

#include <limits>
#include <utility>
#include <vector>

#include "lib/base/names.h"
#include "lib/envs/maze/episode.h"
#include "lib/envs/world.h"

namespace empower {
namespace {

constexpr int64_t kTaskSteps = 1000;
constexpr Cell kCorner{.row = 1, .column = 1};

class MazeTask final : public GoalTask {
 public:
  MazeTask(Body body, const Layout& layout, std::vector<Route> routes, bool noisy)
      : episode_(body, layout, kTaskSteps), routes_(std::move(routes)), noisy_(noisy) {}

  void Reset(uint64_t seed) override {
    episode_.rng = Rng(seed);
    const Route route = episode_.rng.Pick(routes_);
    const Point goal = Place(route.goal);
    episode_.goal = goal;
    goal_ = ObservationAt(goal);
    episode_.Start(Place(route.start));
  }

  StepResult Step(std::span<const float> action) override {
    StepResult result = episode_.Step(action);
    result.terminated = result.success;
    result.truncated = result.truncated && !result.terminated;
    return result;
  }

  std::span<const float> observation() const override { return episode_.observation; }
  std::span<const float> goal() const override { return goal_; }

 private:
  Point Place(Cell cell) { return noisy_ ? episode_.Near(cell) : cell.centre(); }

  // OGBench's goal observation: the pose after five random actions, moved to `position`.
  std::vector<float> ObservationAt(Point position) {
    MazeSimulation& simulation = episode_.simulation;
    simulation.Reset({}, episode_.rng);
    std::vector<double> action(simulation.action_size());
    for (int step = 0; step < 5; ++step) {
      for (double& value : action) value = episode_.rng.Uniform(-1, 1);
      if (!simulation.Step(action)) return ObservationAt(position);
    }
    simulation.MoveTo(position);
    return simulation.Observe();
  }

  MazeEpisode episode_;
  std::vector<Route> routes_;
  bool noisy_;
  std::vector<float> goal_;
};

class MazeProbe final : public Environment {
 public:
  MazeProbe(Body body, const Layout& layout, Cell start)
      : episode_(body, layout, std::numeric_limits<int64_t>::max()), start_(start) {}

  void Reset(uint64_t seed) override {
    episode_.rng = Rng(seed);
    episode_.Start(start_.centre());
  }
  StepResult Step(std::span<const float> action) override { return episode_.Step(action); }
  std::span<const float> observation() const override { return episode_.observation; }

 private:
  MazeEpisode episode_;
  Cell start_;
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

absl::StatusOr<std::unique_ptr<GoalTask>> NewMazeTask(Body body, const Layout& layout,
                                                      std::string_view task) {
  if (task == "paper") return std::make_unique<MazeTask>(body, layout, PaperRoutes(layout), false);
  std::vector<Route> routes;
  for (int number = 1; const Route& route : layout.tasks) {
    if (task == absl::StrCat("ogbench-", number++) || task == "ogbench") routes.push_back(route);
  }
  if (routes.empty()) return UnknownName("task", task, TaskNames());
  return std::make_unique<MazeTask>(body, layout, routes, true);
}

std::unique_ptr<Environment> NewMazeProbe(Body body, const Layout& layout, Cell start) {
  return std::make_unique<MazeProbe>(body, layout, start);
}

}  // namespace empower
