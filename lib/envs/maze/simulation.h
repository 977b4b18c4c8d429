#pragma once

#include <span>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/random.h"
#include "lib/envs/maze/layout.h"
#include "lib/envs/maze/models.h"

namespace empower {

// A point, an ant, or an ant and a ball in a maze, stepping exactly as OGBench's does.
//
// The model has only four wall boxes for each body. Before each physics step they move to the cells
// around it, and those it cannot touch are switched off, which gives the full maze's contacts for
// less.
class MazeSimulation {
 public:
  static constexpr double kSecondsPerStep = 0.1;
  static constexpr int kBallPosition = 15;  // In qpos.
  static constexpr int kBallVelocity = 14;  // In qvel.

  // `layout` must outlive the simulation.
  MazeSimulation(Body body, const Layout& layout);

  // Starts afresh from exactly this state.
  void SetState(std::span<const double> qpos, std::span<const double> qvel);
  // Starts afresh from the reference pose with OGBench's reset noise, at exactly `position`.
  void Reset(Point position, Rng& rng);
  // These change x and y only.
  void MoveTo(Point position);
  void MoveBallTo(Point position);

  // Returns false if MuJoCo reported instability; the state is then meaningless until a reset.
  [[nodiscard]] bool Step(std::span<const double> action);
  [[nodiscard]] bool Step(std::span<const float> action);
  // If the body is in an entrance, moves it to a random exit.
  void Teleport(Rng& rng);

  Body body() const { return body_; }
  Point position() const { return {.x = data_->qpos[0], .y = data_->qpos[1]}; }
  bool has_ball() const { return body_ == Body::kAntAndBall; }
  Point ball() const {
    return {.x = data_->qpos[kBallPosition], .y = data_->qpos[kBallPosition + 1]};
  }
  std::span<const double> qpos() const { return {data_->qpos, data_->qpos + model_->nq}; }
  std::span<const double> qvel() const { return {data_->qvel, data_->qvel + model_->nv}; }
  int action_size() const { return body_ == Body::kPoint ? 2 : 8; }
  // The point's qpos; or else qpos, then qvel.
  std::vector<float> Observe() const;
  // The input of the ant's expert: the ant's own observation without x and y, then the unit vector
  // along `way`. For the point that leaves only the vector, which is its action.
  std::vector<float> CommandAlong(Point way) const;

 private:
  void PlaceWalls();
  // Places four boxes from `first` on. `solid` lists the cells that have one, and gains the new.
  void PlaceWallsAround(Point here, const double* velocity, double reach, int first,
                        std::vector<Cell>& solid);

  Body body_;
  const Layout& layout_;
  std::vector<Cell> entrances_;
  ModelPtr model_;
  DataPtr data_;
};

}  // namespace empower
