#include "lib/envs/maze/tasks.h"
#include "lib/envs/maze/tours.h"
#include "lib/envs/worlds.h"

namespace empower {
namespace {

// From cell (1,1) to any other cell that can be walked to and is not an entrance.
std::vector<Route> PaperRoutes(const Layout& layout) {
  constexpr Cell kCorner{.row = 1, .column = 1};
  std::vector<Route> routes;
  for (const auto& [cell, distance] : layout.Distances(kCorner)) {
    if (distance > 0 && layout.grid[cell.row][cell.column] != 'I')
      routes.push_back({.start = kCorner, .goal = cell});
  }
  return routes;
}

class MazeWorld final : public World {
 public:
  MazeWorld(Body body, const Layout& layout)
      : body_(body),
        layout_(layout),
        spec_{.name = (is_ant() ? "antmaze-" : "pointmaze-") + layout.name,
              .observation_size = is_ant() ? 29 : 2,
              .action_size = is_ant() ? 8 : 2,
              .position_columns = {0, 1},
              .goal_columns = {0, 1},
              .plan = layout.Plan(),
              .kinds = {"navigate", "stitch", "explore"},
              .default_episodes = is_ant() ? 300 : 200,
              .default_env_steps = is_ant() ? 160'000 : 60'000} {}

  const WorldSpec& spec() const override { return spec_; }

  absl::StatusOr<std::unique_ptr<GoalTask>> NewTask(std::string_view task) const override {
    ASSIGN_OR_RETURN(const std::vector<Route> routes,
                     task == "paper" ? PaperRoutes(layout_) : ChooseTasks(layout_.tasks, task));
    std::vector<Setting> settings;
    settings.reserve(routes.size());
    for (const Route& route : routes)
      settings.push_back({.start = route.start.centre(), .goal = route.goal.centre()});
    return std::make_unique<MazeTask>(body_, layout_, settings, /*noisy=*/task != "paper");
  }
  absl::StatusOr<std::unique_ptr<Tour>> NewTour(std::string_view kind) const override {
    return NewMazeTour(body_, layout_, kind);
  }
  absl::StatusOr<std::unique_ptr<Environment>> NewProbe(int64_t cell) const override {
    return std::make_unique<MazeProbe>(body_, layout_, layout_.FreeCells().at(cell).centre());
  }

  std::string_view expert_weights() const override { return is_ant() ? AntExpertWeights() : ""; }
  std::unique_ptr<Environment> NewExpertTask() const override {
    return is_ant() ? NewAntExpertTask() : nullptr;
  }

 private:
  bool is_ant() const { return body_ == Body::kAnt; }

  Body body_;
  const Layout& layout_;
  WorldSpec spec_;
};

}  // namespace

std::vector<std::unique_ptr<World>> MazeWorlds() {
  std::vector<std::unique_ptr<World>> worlds;
  for (const Body body : {Body::kAnt, Body::kPoint}) {
    for (const Layout& layout : Layouts()) {
      worlds.push_back(std::make_unique<MazeWorld>(body, layout));
    }
  }
  return worlds;
}

}  // namespace empower
