#include "lib/envs/maze/tasks.h"
#include "lib/envs/maze/tours.h"
#include "lib/envs/soccer/tours.h"
#include "lib/envs/worlds.h"

namespace empower {
namespace {

constexpr Body kBody = Body::kAntAndBall;

// The ant is at (10, 10), the ball at (11, 11), and the goal one of the eight points beyond it.
std::vector<Setting> PaperSettings() {
  std::vector<Setting> settings;
  for (const double x : {11, 12, 13}) {
    for (const double y : {11, 12, 13}) {
      if (x + y > 22) settings.push_back({.start = {10, 10}, .goal = {x, y}, .ball = {11, 11}});
    }
  }
  return settings;
}

std::vector<Setting> OgbenchSettings() {
  const auto in_cells = [](Cell ant, Cell ball, Cell goal) {
    return Setting{.start = ant.centre(), .goal = goal.centre(), .ball = ball.centre()};
  };
  return {in_cells({1, 6}, {2, 3}, {5, 2}), in_cells({2, 2}, {5, 5}, {2, 2}),
          in_cells({6, 1}, {2, 3}, {6, 6}), in_cells({6, 6}, {1, 1}, {6, 1}),
          in_cells({4, 6}, {6, 2}, {1, 6})};
}

class Soccer final : public World {
 public:
  const WorldSpec& spec() const override { return spec_; }

  absl::StatusOr<std::unique_ptr<GoalTask>> NewTask(std::string_view task) const override {
    if (task == "paper") {
      return std::make_unique<MazeTask>(kBody, arena_, PaperSettings(), /*noisy=*/false,
                                        spec_.task_steps);
    }
    ASSIGN_OR_RETURN(const std::vector<Setting> settings, ChooseTasks(OgbenchSettings(), task));
    return std::make_unique<MazeTask>(kBody, arena_, settings, /*noisy=*/true);
  }
  absl::StatusOr<std::unique_ptr<Tour>> NewTour(std::string_view kind) const override {
    if (kind != "navigate" && kind != "stitch")
      return UnknownName("kind of data", kind, spec_.kinds);
    return NewSoccerTour(arena_, kind == "stitch");
  }
  // The ant stands beside one cell's centre, so the ball is near it or far.
  absl::StatusOr<std::unique_ptr<Environment>> NewProbe(int64_t cell) const override {
    return std::make_unique<MazeProbe>(kBody, arena_, Point{.x = 9, .y = 8},
                                       spec_.plan.cells.at(cell).box.centre());
  }

  std::string_view expert_weights() const override { return AntExpertWeights(); }
  std::unique_ptr<Environment> NewExpertTask() const override { return NewAntExpertTask(); }

 private:
  const Layout& arena_ = Arena();
  WorldSpec spec_{.name = "antsoccer-arena",
                  .observation_size = 42,
                  .action_size = 8,
                  .position_columns = {15, 16, 0, 1},
                  .goal_columns = {15, 16},
                  .plan = arena_.Plan(),
                  .handling = Handling{.agent = "ant",
                                       .object = "ball",
                                       .agent_columns = {0, 1},
                                       .object_columns = {15, 16},
                                       .bands = {1, 2, 4, 8}},
                  .kinds = {"navigate", "stitch"},
                  .task_steps = 500,
                  .default_episodes = 300,
                  .default_env_steps = 160'000};
};

}  // namespace

std::unique_ptr<World> SoccerWorld() { return std::make_unique<Soccer>(); }

}  // namespace empower
