#include "lib/envs/maze/simulation.h"

#include <algorithm>
#include <cmath>

#include "lib/envs/maze/stepper.h"

namespace empower {
namespace {

constexpr int kWalls = 4;
constexpr int kPhysicsSteps = 5;
constexpr double kPointStride = 0.2;

// How far from its centre a body can make a contact: the point's radius or the ant's outstretched
// leg (1.22), plus 0.3 for what a sudden push can add to its travel within one physics step.
double Reach(Body body) { return body == Body::kPoint ? 1.0 : 1.52; }
constexpr double kBallReach = 0.25 + 0.5;  // It is light, so a kick adds more.

}  // namespace

MazeSimulation::MazeSimulation(Body body, const Layout& layout)
    : body_(body),
      layout_(layout),
      entrances_(layout.CellsMarked("I")),
      model_(BuildModel(body, has_ball() ? 2 * kWalls : kWalls)),
      data_(NewData(*model_)) {}

void MazeSimulation::SetState(std::span<const double> qpos, std::span<const double> qvel) {
  empower::SetState(*model_, *data_, qpos, qvel);
}

void MazeSimulation::Reset(Point position, Rng& rng) {
  mj_resetData(model_.get(), data_.get());
  for (int i = 0; i < model_->nq; ++i) data_->qpos[i] += rng.Uniform(-0.1, 0.1);
  for (int i = 0; i < model_->nv; ++i) data_->qvel[i] = 0.1 * rng.Normal();
  MoveTo(position);
}

void MazeSimulation::MoveTo(Point position) {
  data_->qpos[0] = position.x;
  data_->qpos[1] = position.y;
}

void MazeSimulation::MoveBallTo(Point position) {
  data_->qpos[kBallPosition] = position.x;
  data_->qpos[kBallPosition + 1] = position.y;
}

bool MazeSimulation::Step(std::span<const double> action) {
  if (body_ != Body::kPoint) {
    std::ranges::copy(action, data_->ctrl);
  } else {
    for (int axis = 0; axis < 2; ++axis) {
      data_->qpos[axis] += kPointStride * action[axis];
      data_->qvel[axis] = 0;
    }
  }
  for (int i = 0; i < kPhysicsSteps; ++i) {
    PlaceWalls();
    StepQuickly(*model_, *data_);
  }
  return IsStable(*model_, *data_);
}

bool MazeSimulation::Step(std::span<const float> action) {
  return Step(std::vector<double>(action.begin(), action.end()));
}

void MazeSimulation::PlaceWalls() {
  std::vector<Cell> solid;
  PlaceWallsAround(position(), data_->qvel, Reach(body_), kFirstWallGeom, solid);
  if (has_ball())
    PlaceWallsAround(ball(), data_->qvel + kBallVelocity, kBallReach, kFirstWallGeom + kWalls,
                     solid);
}

void MazeSimulation::PlaceWallsAround(Point here, const double* velocity, double reach, int first,
                                      std::vector<Cell>& solid) {
  if (mju_isBad(here.x) != 0 || mju_isBad(here.y) != 0) return;
  const double travel = model_->opt.timestep * std::hypot(velocity[0], velocity[1]);
  const Cell corner = Cell::At(here - Point{.x = kCellSize / 2, .y = kCellSize / 2});
  for (int wall = 0; wall < kWalls; ++wall) {
    const Cell cell{.row = corner.row + (wall / 2), .column = corner.column + (wall % 2)};
    const Point centre = cell.centre();
    const Point gap{.x = std::max(std::abs(here.x - centre.x) - (kCellSize / 2), 0.0),
                    .y = std::max(std::abs(here.y - centre.y) - (kCellSize / 2), 0.0)};
    const bool needed =
        layout_.IsWall(cell) && Length(gap) < reach + travel && !std::ranges::contains(solid, cell);
    if (needed) solid.push_back(cell);
    const ptrdiff_t geom = first + wall;
    model_->geom_contype[geom] = model_->geom_conaffinity[geom] = needed ? 1 : 0;
    for (double* place : {model_->geom_pos, data_->geom_xpos}) {
      place[3 * geom] = centre.x;
      place[(3 * geom) + 1] = centre.y;
    }
  }
}

void MazeSimulation::Teleport(Rng& rng) {
  const auto reached = [&](Cell cell) {
    return Length(position() - cell.centre()) <= kTeleportRadius;
  };
  if (std::ranges::any_of(entrances_, reached)) MoveTo(rng.Pick(layout_.CellsMarked("O")).centre());
}

std::vector<float> MazeSimulation::Observe() const {
  std::vector<float> observation(qpos().begin(), qpos().end());
  if (body_ != Body::kPoint) observation.append_range(qvel());
  return observation;
}

std::vector<float> MazeSimulation::CommandAlong(Point way) const {
  std::vector<float> command;
  if (body_ != Body::kPoint) {
    command.assign(data_->qpos + 2, data_->qpos + kBallPosition);
    command.insert(command.end(), data_->qvel, data_->qvel + kBallVelocity);
  }
  const double length = Length(way) + 1e-6;
  command.insert(command.end(),
                 {static_cast<float>(way.x / length), static_cast<float>(way.y / length)});
  return command;
}

}  // namespace empower
