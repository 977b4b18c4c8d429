#include "lib/envs/maze/stepper.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

#include "lib/envs/maze/contact_solver.h"

namespace empower {
namespace {

using State = std::array<double, kMaxDegreesOfFreedom>;

// Whether the bounding box of a sphere or capsule is within `margin` of the floor or a wall.
bool MayTouch(const mjModel& model, const mjData& data, ptrdiff_t part, ptrdiff_t scenery,
              double margin) {
  const double half_length =
      model.geom_type[part] == mjGEOM_CAPSULE ? model.geom_size[(3 * part) + 1] : 0;
  const auto reach = [&](ptrdiff_t axis) {
    return model.geom_size[3 * part] + margin +
           (half_length * std::abs(data.geom_xmat[(9 * part) + (3 * axis) + 2]));
  };
  const double* centre = data.geom_xpos + (3 * part);
  if (model.geom_type[scenery] == mjGEOM_PLANE) return centre[2] <= reach(2);
  const auto overlaps = [&](ptrdiff_t axis) {
    return std::abs(centre[axis] - data.geom_xpos[(3 * scenery) + axis]) <=
           reach(axis) + model.geom_size[(3 * scenery) + axis];
  };
  return overlaps(0) && overlaps(1);
}

// The normal and two tangents, chosen as MuJoCo does, since they orient the friction pyramid.
void SetFrame(const mjPreContact& touch, double* frame) {
  double* tangent = frame + 3;
  mju_copy3(frame, touch.normal);
  mju_normalize3(frame);
  mju_copy3(tangent, touch.tangent);
  if (mju_norm3(tangent) < 0.5) {
    mju_zero3(tangent);
    tangent[std::abs(frame[1]) < 0.5 ? 1 : 2] = 1;
  }
  mju_addToScl3(tangent, frame, -mju_dot3(frame, tangent));
  mju_normalize3(tangent);
  mju_cross(frame + 6, frame, tangent);
}

// MuJoCo's narrow phase for one pair. All geoms have the same contact settings but for their
// dimension, where the ball's counts.
void Collide(const mjModel& model, mjData& data, int a, int b, double margin) {
  if (model.geom_type[a] > model.geom_type[b]) std::swap(a, b);
  std::array<mjPreContact, mjMAXCONPAIR> found;
  const int count = mjCOLLISIONFUNC[model.geom_type[a]][model.geom_type[b]](
      &model, &data, found.data(), a, b, margin);
  const double* friction = model.geom_friction;
  for (const mjPreContact& touch : std::span(found).first(count)) {
    mjContact contact{.dist = touch.dist,
                      .includemargin = margin,
                      .friction = {friction[0], friction[0], friction[1], friction[2], friction[2]},
                      .dim = std::max(model.geom_condim[a], model.geom_condim[b]),
                      .geom1 = a,
                      .geom2 = b,
                      .geom = {a, b},
                      .flex = {-1, -1},
                      .elem = {-1, -1},
                      .vert = {-1, -1},
                      .exclude = touch.dist >= margin ? 1 : 0,
                      .efc_address = -1};
    std::ranges::copy(touch.pos, contact.pos);
    std::copy_n(model.geom_solref, mjNREF, contact.solref);
    std::copy_n(model.geom_solimp, mjNIMP, contact.solimp);
    SetFrame(touch, contact.frame);
    mj_addContact(&model, &data, &contact);
  }
}

void FindContacts(const mjModel& model, mjData& data) {
  data.ncon = 0;
  const double margin = 2 * model.geom_margin[0];
  const int first_part = model.body_geomnum[0];
  for (int scenery = 0; scenery < first_part; ++scenery) {
    if (model.geom_conaffinity[scenery] == 0) continue;
    for (int part = first_part; part < model.ngeom; ++part) {
      if (MayTouch(model, data, part, scenery, margin)) Collide(model, data, scenery, part, margin);
    }
  }
  const auto ball = static_cast<int>(model.ngeom) - 1;
  for (int part = first_part; part < ball && model.geom_conaffinity[ball] != 0; ++part) {
    const double distance =
        mju_dist3(data.geom_xpos + (ptrdiff_t{3} * part), data.geom_xpos + (ptrdiff_t{3} * ball));
    if (distance <= model.geom_rbound[part] + model.geom_rbound[ball] + margin)
      Collide(model, data, part, ball, margin);
  }
  data.parena = data.ncon * sizeof(mjContact);
}

// Sets qacc for the present state.
void Accelerate(const mjModel& model, mjData& data) {
  mj_kinematics(&model, &data);
  mj_comPos(&model, &data);
  mj_makeM(&model, &data);
  FindContacts(model, data);
  mj_makeConstraint(&model, &data);
  mj_comVel(&model, &data);
  mj_referenceConstraint(&model, &data);
  mj_rne(&model, &data, 0, data.qfrc_bias);
  for (int i = 0; i < model.nv; ++i) data.qfrc_passive[i] = -model.dof_damping[i] * data.qvel[i];
  if (!SolveContacts(model, data)) mj_forward(&model, &data);
  std::copy_n(data.qacc, model.nv, data.qacc_warmstart);
}

}  // namespace

// The classical Runge-Kutta method.
void StepQuickly(const mjModel& model, mjData& data) {
  constexpr std::array kWeights = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
  constexpr std::array kNextTimes = {0.5, 0.5, 1.0};
  mj_checkPos(&model, &data);
  mj_checkVel(&model, &data);
  // Motors on hinges push alike in every state.
  mj_transmission(&model, &data);
  mj_fwdActuation(&model, &data);

  State position{};
  State velocity{};
  std::copy_n(data.qpos, model.nq, position.begin());
  std::copy_n(data.qvel, model.nv, velocity.begin());
  const auto advance = [&](const double* rate, const double* acceleration, double fraction) {
    const double time = fraction * model.opt.timestep;
    std::copy_n(position.begin(), model.nq, data.qpos);
    mj_integratePos(&model, data.qpos, rate, time);
    for (int i = 0; i < model.nv; ++i) data.qvel[i] = velocity[i] + (time * acceleration[i]);
  };
  State mean_velocity{};
  State mean_acceleration{};
  for (size_t stage = 0; stage < kWeights.size(); ++stage) {
    Accelerate(model, data);
    if (stage == 0) mj_checkAcc(&model, &data);
    for (int i = 0; i < model.nv; ++i) {
      mean_velocity[i] += kWeights[stage] * data.qvel[i];
      mean_acceleration[i] += kWeights[stage] * data.qacc[i];
    }
    if (stage < kNextTimes.size()) advance(data.qvel, data.qacc, kNextTimes[stage]);
  }
  advance(mean_velocity.data(), mean_acceleration.data(), 1);
}

}  // namespace empower
