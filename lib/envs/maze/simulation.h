#pragma once

#include <mujoco/mujoco.h>

#include <memory>
#include <span>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/random.h"
#include "lib/envs/maze/layout.h"
#include "lib/envs/maze/models.h"

namespace empower {

// A point or an ant in a maze, stepping exactly as OGBench's does.
//
// The model has only four wall boxes. Before each physics step they move to the cells around the
// body, and those it cannot touch are switched off, which gives the full maze's contacts for less.
class MazeSimulation {
 public:
  static constexpr double kSecondsPerStep = 0.1;

  // `layout` must outlive the simulation.
  MazeSimulation(Body body, const Layout& layout);

  // Starts afresh from exactly this state.
  void SetState(std::span<const double> qpos, std::span<const double> qvel);
  // Starts afresh from the reference pose with OGBench's reset noise, at exactly `position`.
  void Reset(Point position, Rng& rng);
  // Changes x and y only.
  void MoveTo(Point position);

  // Returns false if MuJoCo reported instability; the state is then meaningless until a reset.
  [[nodiscard]] bool Step(std::span<const double> action);
  [[nodiscard]] bool Step(std::span<const float> action);
  // If the body is in an entrance, moves it to a random exit.
  void Teleport(Rng& rng);

  Body body() const { return body_; }
  const Layout& layout() const { return layout_; }
  Point position() const { return {.x = data_->qpos[0], .y = data_->qpos[1]}; }
  std::span<const double> qpos() const { return {data_->qpos, data_->qpos + model_->nq}; }
  std::span<const double> qvel() const { return {data_->qvel, data_->qvel + model_->nv}; }
  int action_size() const { return body_ == Body::kAnt ? 8 : 2; }
  // The point's qpos; the ant's qpos, then its qvel.
  std::vector<float> Observe() const;

 private:
  void PlaceWalls();

  Body body_;
  const Layout& layout_;
  std::vector<Cell> entrances_;
  ModelPtr model_;
  std::unique_ptr<mjData, decltype(&mj_deleteData)> data_;
};

}  // namespace empower
