#include "lib/envs/soccer/tours.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "lib/envs/maze/episode.h"

namespace empower {
namespace {

// Without a goal in this many steps, as when the ball is in a corner, the ant walks off.
constexpr int64_t kPatience = 400;
// On average. The script is a slow dribbler, so its goals are nearer than OGBench's.
constexpr double kGoalDistance = 2;

class SoccerTour final : public Tour {
 public:
  SoccerTour(const Layout& arena, bool stitch)
      : episode_(Body::kAntAndBall, arena, stitch ? 201 : 1001),
        cells_(arena.FreeCells()),
        stitch_(stitch) {}

  void Reset(uint64_t seed) override {
    episode_.rng = Rng(seed);
    const bool walks = stitch_ && episode_.rng.Uniform() < 0.5;
    const Cell ant = episode_.rng.Pick(cells_);
    const Cell ball = stitch_ && !walks ? ant : OtherThan(ant);
    const Point start = episode_.Near(ant.centre());
    episode_.Start(start, episode_.Near(ball.centre()));
    Aim(walks);
    Steer();
  }

  StepResult Step(std::span<const float> action) override {
    StepResult result = episode_.Step(action);
    if (walking_) result.success = false;
    const bool arrived = walking_ && Length(episode_.simulation.position() - target_) <= 0.5;
    if (stitch_ && result.success) episode_.goal.reset();  // Count it once.
    if (!stitch_ && (result.success || arrived)) Aim(/*walking=*/false);
    if (!stitch_ && episode_.steps - aimed_at_ > kPatience) Aim(!walking_);
    Steer();
    return result;
  }

  std::span<const float> observation() const override { return episode_.observation; }
  std::span<const float> command() const override { return command_; }
  std::span<const double> qpos() const override { return episode_.simulation.qpos(); }
  std::span<const double> qvel() const override { return episode_.simulation.qvel(); }
  double action_noise() const override { return 0.2; }

 private:
  Cell OtherThan(Cell cell) {
    std::vector<Cell> others = cells_;
    std::erase(others, cell);
    return episode_.rng.Pick(others);
  }

  // A step that would end near a wall goes towards the middle instead.
  Point GoalNear(Point ball) {
    const double middle = cells_.back().centre().x / 2;
    const auto along = [&](double from, double step) {
      return from +
             (std::abs(from + step - middle) < middle ? step : std::copysign(step, middle - from));
    };
    const double distance = kGoalDistance * episode_.rng.Uniform(0.5, 1.5);
    const std::complex<double> way =
        std::polar(distance, episode_.rng.Uniform(0, 2 * std::numbers::pi));
    return {.x = along(ball.x, way.real()), .y = along(ball.y, way.imag())};
  }

  void Aim(bool walking) {
    const MazeSimulation& simulation = episode_.simulation;
    walking_ = walking;
    aimed_at_ = episode_.steps;
    target_ = walking ? episode_.Near(OtherThan(Cell::At(simulation.position())).centre())
                      : GoalNear(simulation.ball());
    episode_.goal = target_;
  }

  void Steer() {
    const MazeSimulation& simulation = episode_.simulation;
    command_ = simulation.CommandAlong(
        walking_ ? target_ - simulation.position()
                 : DribblingWay(simulation.position(), simulation.ball(), target_));
  }

  MazeEpisode episode_;
  std::vector<Cell> cells_;
  bool stitch_;
  bool walking_ = false;  // To the target, which is otherwise the ball's.
  Point target_;
  int64_t aimed_at_ = 0;
  std::vector<float> command_;
};

}  // namespace

std::unique_ptr<Tour> NewSoccerTour(const Layout& arena, bool stitch) {
  return std::make_unique<SoccerTour>(arena, stitch);
}

// In a frame with the ball at 0 and the goal along the positive real axis.
Point DribblingWay(Point ant, Point ball, Point goal) {
  constexpr double kOrbit = 2.2;  // Well beyond the legs, which would knock the ball back.
  constexpr double kLead = 0.8;   // In radians along it.
  constexpr double kLane = 0.6;
  constexpr double kPast = 1.2;  // The hind legs kick too.
  constexpr double kGain = 1.5;
  const std::complex<double> forward =
      std::polar(1.0, std::atan2(goal.y - ball.y, goal.x - ball.x));
  const std::complex<double> here = std::complex(ant.x - ball.x, ant.y - ball.y) / forward;
  const double astray = std::arg(-here);  // 0 right behind the ball.
  const bool in_lane = std::abs(here.imag()) < kLane && here.real() < kPast;
  const std::complex<double> way =
      in_lane ? std::complex(1.0, -kGain * here.imag())
              : -std::polar(kOrbit, astray - std::clamp(astray, -kLead, kLead)) - here;
  return {.x = (way * forward).real(), .y = (way * forward).imag()};
}

}  // namespace empower
