#include "lib/envs/cube/arm_solver.h"

#include <algorithm>
#include <cstddef>

namespace empower {
namespace {

constexpr int kJoints = std::tuple_size_v<ArmAngles>;
constexpr int kMaxIterations = 20;
constexpr double kTolerance = 1e-4;
constexpr double kMaxTurn = std::numbers::pi / 4;
constexpr int kFlange = 0;  // The arm's only site.

using Square = std::array<double, size_t{kJoints} * kJoints>;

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

}  // namespace

ArmSolver::ArmSolver(const mjModel& arm, double pinch_depth)
    : model_(arm), data_(NewData(arm)), pinch_depth_(pinch_depth) {}

ArmAngles ArmSolver::Solve(Pose pinch, const ArmAngles& start) {
  const std::array place = {pinch.x, pinch.y, pinch.z + pinch_depth_};
  // Upside down, and a quarter turn from the gripper's yaw because of how that is mounted.
  const double half_yaw = (pinch.yaw - (std::numbers::pi / 2)) / 2;
  const std::array attitude = {0.0, std::cos(half_yaw), std::sin(half_yaw), 0.0};
  std::ranges::copy(start, data_->qpos);
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    mj_kinematics(&model_, data_.get());
    mj_comPos(&model_, data_.get());
    ArmAngles error{};  // Of the place, then of the attitude.
    mju_sub3(error.data(), place.data(), data_->site_xpos);
    std::array<double, 4> rotation{};
    mju_mat2Quat(rotation.data(), data_->site_xmat);
    mju_negQuat(rotation.data(), rotation.data());
    mju_mulQuat(rotation.data(), attitude.data(), rotation.data());
    mju_quat2Vel(&error[3], rotation.data(), 1);
    if (std::max(mju_norm3(error.data()), mju_norm3(&error[3])) <= kTolerance) break;

    Square jacobian{};
    mj_jacSite(&model_, data_.get(), jacobian.data(), &jacobian[size_t{3} * kJoints], kFlange);
    const ArmAngles turn = LeastSquares(jacobian, error);
    const auto [low, high] = std::ranges::minmax(turn);
    mju_addToScl(data_->qpos, turn.data(), kMaxTurn / std::max({-low, high, kMaxTurn}), kJoints);
  }
  ArmAngles angles{};
  std::copy_n(data_->qpos, kJoints, angles.begin());
  return angles;
}

}  // namespace empower
