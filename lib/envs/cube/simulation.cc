#include "lib/envs/cube/simulation.h"

#include <algorithm>

namespace empower {
namespace {

using std::numbers::pi;

constexpr int kPhysicsSteps = 25;
constexpr ArmAngles kHome = {-pi / 2, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0};
constexpr int kDriver = 6;  // In qpos and ctrl, like the next in qpos.
constexpr int kCube = 14;
// The mount, the gripper's base, and the pinch site in that.
constexpr double kPinchDepth = 0.007 + 0.0038 + 0.145;

// Sets the controls that give the forces which the servos' limits allow. OGBench's MuJoCo 3.2.7
// integrates a servo's damping implicitly even at its force limit, and this one would not.
void SetLimitedControls(const mjModel& model, std::span<const double> controls, mjData& data) {
  const auto within = [](double value, const double* range) {
    return std::clamp(value, range[0], range[1]);
  };
  for (ptrdiff_t i = 0; i < model.nu; ++i) {
    const double gain = model.actuator_gainprm[i * mjNGAIN];
    const double* terms = model.actuator_biasprm + (i * mjNBIAS);
    const double bias =
        (terms[1] * data.actuator_length[i]) + (terms[2] * data.actuator_velocity[i]);
    const double force = (gain * within(controls[i], model.actuator_ctrlrange + (2 * i))) + bias;
    data.ctrl[i] = (within(force, model.actuator_forcerange + (2 * i)) - bias) / gain;
  }
}

}  // namespace

Pose RandomPinch(Rng& rng) {
  return {.x = rng.Uniform(0.25, 0.6),
          .y = rng.Uniform(-0.35, 0.35),
          .z = rng.Uniform(0.2, 0.35),
          .yaw = rng.Uniform(-pi, pi)};
}

Pose RandomCube(Rng& rng) {
  return {.x = rng.Uniform(0.3, 0.55),
          .y = rng.Uniform(-0.3, 0.3),
          .z = kCubeHalfSide,
          .yaw = rng.Uniform(0, 2 * pi)};
}

CubeSimulation::CubeSimulation(const CubeModels& models)
    : model_(*models.scene),
      data_(NewData(model_)),
      pinch_site_(mj_name2id(&model_, mjOBJ_SITE, "gripper/pinch")),
      pad_body_(mj_name2id(&model_, mjOBJ_BODY, "gripper/right_pad")),
      solver_(*models.arm, kPinchDepth) {}

void CubeSimulation::Reset(Pose pinch, Pose cube) {
  mj_resetData(&model_, data_.get());
  std::ranges::copy(solver_.Solve(pinch, kHome), data_->qpos);
  Fill(data_->qpos + kCube,
       {cube.x, cube.y, cube.z, std::cos(cube.yaw / 2), 0, 0, std::sin(cube.yaw / 2)});
  mj_forward(&model_, data_.get());
}

void CubeSimulation::SetState(std::span<const double> qpos, std::span<const double> qvel) {
  empower::SetState(model_, *data_, qpos, qvel);
  mj_kinematics(&model_, data_.get());
}

bool CubeSimulation::Step(std::span<const float> action) {
  const auto change = [&](size_t i) { return kCubeActionScales.at(i) * action[i]; };
  const Pose now = pinch();
  const Pose target{.x = std::clamp(now.x + change(0), 0.25, 0.6),
                    .y = std::clamp(now.y + change(1), -0.35, 0.35),
                    .z = std::clamp(now.z + change(2), 0.02, 0.35),
                    .yaw = now.yaw + change(3)};
  ArmAngles angles{};
  std::copy_n(data_->qpos, angles.size(), angles.begin());
  std::array<double, kDriver + 1> controls{};
  std::ranges::copy(solver_.Solve(target, angles), controls.begin());
  controls[kDriver] = 255 * std::clamp(closure() + change(4), 0.0, 1.0);
  for (int i = 0; i < kPhysicsSteps; ++i) {
    mj_step1(&model_, data_.get());
    SetLimitedControls(model_, controls, *data_);
    mj_step2(&model_, data_.get());
  }
  mj_rnePostConstraint(&model_, data_.get());
  return IsStable(model_, *data_);
}

Pose CubeSimulation::pinch() const {
  const double* place = data_->site_xpos + (3 * pinch_site_);
  const double* axes = data_->site_xmat + (9 * pinch_site_);
  return {.x = place[0], .y = place[1], .z = place[2], .yaw = std::atan2(axes[3], axes[0])};
}

Pose CubeSimulation::cube() const {
  const double* pose = data_->qpos + kCube;
  std::array<double, 9> axes{};
  mju_quat2Mat(axes.data(), pose + 3);
  return {.x = pose[0], .y = pose[1], .z = pose[2], .yaw = std::atan2(axes[3], axes[0])};
}

double CubeSimulation::closure() const { return std::clamp(data_->qpos[kDriver] / 0.8, 0.0, 1.0); }

double CubeSimulation::pad_force() const {
  return std::min(mju_norm(data_->cfrc_ext + (6 * pad_body_), 6) / 50, 1.0);
}

std::vector<float> CubeSimulation::Observe() const {
  std::vector<double> values(data_->qpos, data_->qpos + kHome.size());
  values.insert(values.end(), data_->qvel, data_->qvel + kHome.size());
  const auto add_place = [&](Pose pose) {
    for (const double metres : {pose.x - kTableMiddle, pose.y, pose.z})
      values.push_back(kUnitsPerMetre * metres);
  };
  add_place(pinch());
  values.insert(values.end(),
                {std::cos(pinch().yaw), std::sin(pinch().yaw), 3 * closure(), pad_force()});
  add_place(cube());
  values.insert(values.end(), data_->qpos + kCube + 3, data_->qpos + kCube + 7);
  values.insert(values.end(), {std::cos(cube().yaw), std::sin(cube().yaw)});
  return {values.begin(), values.end()};
}

}  // namespace empower
