#pragma once

#include <array>
#include <span>
#include <vector>

#include "lib/base/random.h"
#include "lib/envs/cube/models.h"
#include "lib/envs/cube/pose.h"

namespace empower {

// What an action of 1 asks for: changes of the pinch's x, y, z and yaw, and of the closure.
inline constexpr std::array kCubeActionScales = {0.05, 0.05, 0.05, 0.3, 1.0};

// Observations hold positions in tenths of a metre from the middle of the table.
inline constexpr double kTableMiddle = 0.425;
inline constexpr double kUnitsPerMetre = 10;

// Where OGBench starts the gripper, and where its scripts put the cube.
Pose RandomPinch(Rng& rng);
Pose RandomCube(Rng& rng);

// The arm, its controller and the cube, stepping as OGBench's cube-single does.
class CubeSimulation {
 public:
  // `models` must outlive the simulation.
  explicit CubeSimulation(const CubeModels& models);

  // Starts afresh, at rest and with the gripper open.
  void Reset(Pose pinch, Pose cube);
  // Starts afresh from exactly this state.
  void SetState(std::span<const double> qpos, std::span<const double> qvel);
  // Returns false if MuJoCo reported instability; the state is then meaningless until a reset.
  [[nodiscard]] bool Step(std::span<const float> action);

  // The point between the fingers. As in OGBench, it lags by one physics step.
  Pose pinch() const;
  Pose cube() const;
  // From 0 to 1, like the next.
  double closure() const;
  double pad_force() const;
  std::span<const double> qpos() const { return {data_->qpos, data_->qpos + model_.nq}; }
  std::span<const double> qvel() const { return {data_->qvel, data_->qvel + model_.nv}; }
  std::vector<float> Observe() const;

 private:
  const mjModel& model_;
  DataPtr data_;
  ptrdiff_t pinch_site_;
  ptrdiff_t pad_body_;
  const mjModel& arm_;  // Alone, like the next, for inverse kinematics.
  DataPtr arm_data_;
};

}  // namespace empower
