#include <utility>

#include "lib/envs/cube/episode.h"
#include "lib/envs/cube/tours.h"
#include "lib/envs/worlds.h"

namespace empower {
namespace {

constexpr int64_t kTaskSteps = 200;

// In metres.
struct Move {
  Point from;
  Point to;
};

Pose OnTable(Point place) { return {.x = place.x, .y = place.y, .z = kCubeHalfSide}; }

std::vector<Move> PaperMoves() {
  std::vector<Move> moves;
  for (const double x : {0.325, 0.375, 0.425, 0.475, 0.525}) {
    for (const double y : {-0.25, -0.15, -0.05, 0.05, 0.15, 0.25})
      moves.push_back({{0.425, 0.1}, {x, y}});
  }
  return moves;
}

std::vector<Move> OgbenchMoves() {
  return {{{0.425, 0.1}, {0.425, -0.1}},
          {{0.35, 0}, {0.5, 0}},
          {{0.5, 0}, {0.35, 0}},
          {{0.35, -0.2}, {0.5, 0.2}},
          {{0.35, 0.2}, {0.5, -0.2}}};
}

class CubeTask final : public GoalTask {
 public:
  // The cube starts up to `noise` from its place along each axis.
  CubeTask(const CubeModels& models, std::vector<Move> moves, double noise)
      : episode_(models, kTaskSteps), moves_(std::move(moves)), noise_(noise) {}

  void Reset(uint64_t seed) override {
    Rng rng(seed);
    const Move move = rng.Pick(moves_);
    episode_.goal = OnTable(move.to);
    // OGBench's goal observation: the cube at its goal, after two random actions.
    episode_.Start(RandomPinch(rng), episode_.goal);
    std::array<float, kCubeActionScales.size()> action{};
    for (int step = 0; step < 2; ++step) {
      for (float& value : action) value = static_cast<float>(rng.Uniform(-1, 1));
      episode_.Step(action);
    }
    goal_ = episode_.observation;

    const Pose cube{.x = move.from.x + (noise_ * rng.Uniform(-1, 1)),
                    .y = move.from.y + (noise_ * rng.Uniform(-1, 1)),
                    .z = kCubeHalfSide,
                    .yaw = rng.Uniform(0, 2 * std::numbers::pi)};
    episode_.Start(RandomPinch(rng), cube);
  }

  StepResult Step(std::span<const float> action) override {
    return episode_.Step(action).EndingOnSuccess();
  }
  std::span<const float> observation() const override { return episode_.observation; }
  std::span<const float> goal() const override { return goal_; }

 private:
  CubeEpisode episode_;
  std::vector<Move> moves_;
  double noise_;
  std::vector<float> goal_;
};

// An endless episode that starts where a script is some steps into fetching the cube, since an
// estimate only speaks for states like its log's.
class CubeProbe final : public Environment {
 public:
  CubeProbe(const CubeModels& models, Point cube, int64_t cell)
      : models_(models), cube_(cube), cell_(cell) {}

  void Reset(uint64_t /*seed*/) override {
    // The play script hovers by step 8, grasps from 20 to 28, and has lifted the cube by 36.
    // The 15 cells take 15 such stages, in an order that does not follow their places.
    const int64_t steps = (cell_ * 7) % 15 * 5 / 2;
    tour_ = NewPlayTour(models_, OnTable(cube_));
    tour_->Reset(cell_);
    for (int64_t step = 0; step < steps; ++step) {
      const std::vector<float> action(std::from_range, tour_->command());
      tour_->Step(action);
    }
  }
  StepResult Step(std::span<const float> action) override {
    return {.unstable = tour_->Step(action).unstable};
  }
  std::span<const float> observation() const override { return tour_->observation(); }

 private:
  const CubeModels& models_;
  Point cube_;
  int64_t cell_;
  std::unique_ptr<Tour> tour_;
};

class Cube final : public World {
 public:
  const WorldSpec& spec() const override { return spec_; }

  absl::StatusOr<std::unique_ptr<GoalTask>> NewTask(std::string_view task) const override {
    ASSIGN_OR_RETURN(const std::vector<Move> moves,
                     task == "paper" ? PaperMoves() : ChooseTasks(OgbenchMoves(), task));
    ASSIGN_OR_RETURN(const CubeModels* models, LoadCubeModels());
    return std::make_unique<CubeTask>(*models, moves, task == "paper" ? 0 : 0.01);
  }
  absl::StatusOr<std::unique_ptr<Tour>> NewTour(std::string_view kind) const override {
    if (kind != "play" && kind != "noisy") return UnknownName("kind of data", kind, spec_.kinds);
    ASSIGN_OR_RETURN(const CubeModels* models, LoadCubeModels());
    return kind == "play" ? NewPlayTour(*models) : NewNoisyTour(*models);
  }
  absl::StatusOr<std::unique_ptr<Environment>> NewProbe(int64_t cell) const override {
    ASSIGN_OR_RETURN(const CubeModels* models, LoadCubeModels());
    const Point centre = spec_.plan.cells.at(cell).box.centre();
    return std::make_unique<CubeProbe>(
        *models,
        Point{.x = kTableMiddle + (centre.x / kUnitsPerMetre), .y = centre.y / kUnitsPerMetre},
        cell);
  }

 private:
  static constexpr Point kCorner{.x = (kFenceFar - kTableMiddle) * kUnitsPerMetre,
                                 .y = kFenceSide * kUnitsPerMetre};

  WorldSpec spec_{.name = "cube-single",
                  .observation_size = 28,
                  .action_size = kCubeActionScales.size(),
                  .position_columns = {19, 20, 21, 12, 13, 14},
                  .goal_columns = {19, 20, 21},
                  .plan = GridPlan({.low = Point() - kCorner, .high = kCorner}, 5, 3),
                  .handling = Handling{.agent = "gripper",
                                       .object = "cube",
                                       .agent_columns = {12, 13, 14},
                                       .object_columns = {19, 20, 21},
                                       .metres_per_unit = 1 / kUnitsPerMetre,
                                       .bands = {0.02, 0.05, 0.1, 0.2, 0.3}},
                  .kinds = {"play", "noisy"},
                  .task_steps = kTaskSteps,
                  .default_episodes = 200,
                  .default_env_steps = 100'000};
};

}  // namespace

std::unique_ptr<World> CubeWorld() { return std::make_unique<Cube>(); }

}  // namespace empower
