#include "lib/envs/cube/simulation.h"

#include <algorithm>

namespace empower {
namespace {

using std::numbers::pi;

constexpr int kJoints = 6;
using ArmAngles = std::array<double, kJoints>;
using Square = std::array<double, size_t{kJoints} * kJoints>;

constexpr int kPhysicsSteps = 25;
constexpr ArmAngles kHome = {-pi / 2, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0};
constexpr int kDriver = 6;  // In qpos, like the next.
constexpr int kCube = 14;
// The mount, the gripper's base, and the pinch site in that.
constexpr double kPinchDepth = 0.007 + 0.0038 + 0.145;

// Jᵀ (J Jᵀ + 10⁻¹² I)⁻¹ error
ArmAngles LeastSquares(const Square& jacobian, const ArmAngles& error) {
  Square gram{};
  mju_mulMatMatT(gram.data(), jacobian.data(), jacobian.data(), kJoints, kJoints, kJoints);
  for (size_t i = 0; i < kJoints; ++i) gram[i * (kJoints + 1)] += 1e-12;
  mju_cholFactor(gram.data(), kJoints, 1e-15);
  ArmAngles weights{};
  mju_cholSolve(weights.data(), gram.data(), error.data(), kJoints);
  ArmAngles turn{};
  mju_mulMatTVec(turn.data(), jacobian.data(), weights.data(), kJoints, kJoints);
  return turn;
}

// The angles near `start` at which the gripper points down, with the point between its fingers at
// `pinch`. By Newton's method, with OGBench's limits on its steps. It overwrites `data`.
std::vector<double> SolveArm(const mjModel& arm, mjData& data, Pose pinch,
                             std::span<const double> start) {
  constexpr int kMaxIterations = 20;
  constexpr double kTolerance = 1e-4;
  constexpr double kMaxTurn = pi / 4;
  constexpr int kFlange = 0;  // The arm's only site.
  const std::array place = {pinch.x, pinch.y, pinch.z + kPinchDepth};
  // Upside down, and a quarter turn from the gripper's yaw because of how that is mounted.
  const double half_yaw = (pinch.yaw - (pi / 2)) / 2;
  const std::array attitude = {0.0, std::cos(half_yaw), std::sin(half_yaw), 0.0};
  std::ranges::copy(start, data.qpos);
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    mj_kinematics(&arm, &data);
    mj_comPos(&arm, &data);
    ArmAngles error{};  // Of the place, then of the attitude.
    mju_sub3(error.data(), place.data(), data.site_xpos);
    std::array<double, 4> rotation{};
    mju_mat2Quat(rotation.data(), data.site_xmat);
    mju_negQuat(rotation.data(), rotation.data());
    mju_mulQuat(rotation.data(), attitude.data(), rotation.data());
    mju_quat2Vel(&error[3], rotation.data(), 1);
    if (std::max(mju_norm3(error.data()), mju_norm3(&error[3])) <= kTolerance) break;

    Square jacobian{};
    mj_jacSite(&arm, &data, jacobian.data(), &jacobian[size_t{3} * kJoints], kFlange);
    const ArmAngles turn = LeastSquares(jacobian, error);
    const auto [low, high] = std::ranges::minmax(turn);
    mju_addToScl(data.qpos, turn.data(), kMaxTurn / std::max({-low, high, kMaxTurn}), kJoints);
  }
  return {data.qpos, data.qpos + kJoints};
}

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
      arm_(*models.arm),
      arm_data_(NewData(arm_)) {}

void CubeSimulation::Reset(Pose pinch, Pose cube) {
  mj_resetData(&model_, data_.get());
  std::ranges::copy(SolveArm(arm_, *arm_data_, pinch, kHome), data_->qpos);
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
  std::vector<double> controls = SolveArm(arm_, *arm_data_, target, qpos().first(kJoints));
  controls.push_back(255 * std::clamp(closure() + change(4), 0.0, 1.0));  // The gripper's.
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
  std::vector<double> values(data_->qpos, data_->qpos + kJoints);
  values.insert(values.end(), data_->qvel, data_->qvel + kJoints);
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
