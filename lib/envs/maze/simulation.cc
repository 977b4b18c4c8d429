#include "lib/envs/maze/simulation.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "lib/envs/maze/stepper.h"

namespace empower {
namespace {

constexpr int kWalls = 4;
constexpr int kPhysicsSteps = 5;
constexpr double kPointStride = 0.2;

// How far from its centre a body can make a contact: the point's radius or the ant's outstretched
// leg (1.22), plus 0.3 for what a sudden push can add to its travel within one physics step.
double Reach(Body body) { return body == Body::kAnt ? 1.52 : 1.0; }

// Instability is reported to callers, so MuJoCo need not print it or write MUJOCO_LOG.TXT.
void SilenceMujoco() {
  static std::once_flag once;
  std::call_once(once, [] { mju_setLogConfig({}); });
}

}  // namespace

MazeSimulation::MazeSimulation(Body body, const Layout& layout)
    : body_(body),
      layout_(layout),
      entrances_(layout.CellsMarked("I")),
      model_(BuildModel(body, kWalls)),
      data_(mj_makeData(model_.get()), mj_deleteData) {
  SilenceMujoco();
}

void MazeSimulation::SetState(std::span<const double> qpos, std::span<const double> qvel) {
  mj_resetData(model_.get(), data_.get());
  std::ranges::copy(qpos, data_->qpos);
  std::ranges::copy(qvel, data_->qvel);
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

bool MazeSimulation::Step(std::span<const double> action) {
  if (body_ == Body::kAnt) {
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
  // MuJoCo checks a state only on entering a step, and resets a bad one to something that looks
  // fine, so check the last state too and go by the counters.
  mj_checkPos(model_.get(), data_.get());
  mj_checkVel(model_.get(), data_.get());
  return std::ranges::all_of(data_->warning, [](mjWarningStat w) { return w.number == 0; });
}

bool MazeSimulation::Step(std::span<const float> action) {
  return Step(std::vector<double>(action.begin(), action.end()));
}

void MazeSimulation::PlaceWalls() {
  const Point here = position();
  if (mju_isBad(here.x) != 0 || mju_isBad(here.y) != 0) return;
  const double travel = model_->opt.timestep * std::hypot(data_->qvel[0], data_->qvel[1]);
  const Cell first = Cell::At(here - Point{.x = kCellSize / 2, .y = kCellSize / 2});
  for (int wall = 0; wall < kWalls; ++wall) {
    const Cell cell{.row = first.row + (wall / 2), .column = first.column + (wall % 2)};
    const Point centre = cell.centre();
    const Point gap{.x = std::max(std::abs(here.x - centre.x) - (kCellSize / 2), 0.0),
                    .y = std::max(std::abs(here.y - centre.y) - (kCellSize / 2), 0.0)};
    const bool solid = layout_.IsWall(cell) && Length(gap) < Reach(body_) + travel;
    const ptrdiff_t geom = kFirstWallGeom + wall;
    model_->geom_contype[geom] = model_->geom_conaffinity[geom] = solid ? 1 : 0;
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
  if (body_ == Body::kAnt) observation.insert(observation.end(), qvel().begin(), qvel().end());
  return observation;
}

}  // namespace empower
