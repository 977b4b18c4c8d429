#include "lib/envs/maze/models.h"

#include <absl/log/absl_check.h>
#include <absl/strings/str_cat.h>

#include <array>
#include <initializer_list>
#include <string>

#include "lib/envs/maze/layout.h"

namespace empower {
namespace {

// Geoms collide only if one of them is scenery, so a body never collides with itself.
mjsGeom* AddGeom(mjsBody* owner, Body body, mjtGeom type, std::initializer_list<double> size) {
  mjsGeom* geom = mjs_addGeom(owner, nullptr);
  geom->type = type;
  geom->conaffinity = type == mjGEOM_PLANE || type == mjGEOM_BOX ? 1 : 0;
  geom->density = body == Body::kPoint ? 100 : 5;
  Fill(geom->size, size);
  Fill(geom->friction, {1, 0.5, 0.5});
  if (body != Body::kPoint) {
    Fill(geom->solimp, {0.8, 0.8, 0.01});
    // OGBench's MuJoCo 3.2.7 gave a contact the larger of two margins of 0.01. This one adds them.
    geom->margin = 0.005;
  }
  return geom;
}

void AddPoint(mjsBody* world) {
  mjsBody* ball = mjs_addBody(world, nullptr);
  AddGeom(ball, Body::kPoint, mjGEOM_SPHERE, {0.7})->pos[2] = 0.7;
  for (const double along_x : {1, 0}) {
    mjsJoint* slide = mjs_addJoint(ball, nullptr);
    slide->type = mjJNT_SLIDE;
    Fill(slide->axis, {along_x, 1 - along_x, 0});
  }
}

// A capsule from `origin` in its parent to `origin + extent`, both along the diagonal `side`.
mjsBody* AddLimb(mjsBody* parent, Point side, double origin, double extent) {
  mjsBody* limb = mjs_addBody(parent, nullptr);
  Fill(limb->pos, {origin * side.x, origin * side.y, 0});
  Fill(AddGeom(limb, Body::kAnt, mjGEOM_CAPSULE, {0.08})->fromto,
       {0, 0, 0, extent * side.x, extent * side.y, 0});
  return limb;
}

void AddHinge(mjsBody* limb, const std::string& name, std::initializer_list<double> axis,
              std::initializer_list<double> degrees) {
  mjsJoint* hinge = mjs_addJoint(limb, nullptr);
  mjs_setName(hinge->element, name.c_str());
  hinge->limited = mjLIMITED_TRUE;
  hinge->armature = 1;
  hinge->damping[0] = 1;
  Fill(hinge->axis, axis);
  Fill(hinge->range, degrees);
}

void AddMotor(mjSpec* spec, const std::string& joint) {
  mjsActuator* motor = mjs_addActuator(spec, nullptr);
  motor->trntype = mjTRN_JOINT;
  mjs_setString(motor->target, joint.c_str());
  motor->gear[0] = 30;
  motor->ctrllimited = mjLIMITED_TRUE;
  Fill(motor->ctrlrange, {-1, 1});
}

void AddAnt(mjSpec* spec, mjsBody* world) {
  mjsBody* torso = mjs_addBody(world, nullptr);
  torso->pos[2] = 0.75;
  mjs_addFreeJoint(torso);
  AddGeom(torso, Body::kAnt, mjGEOM_SPHERE, {0.25});

  const std::array<Point, 4> sides = {{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
  for (int leg = 0; const Point side : sides) {
    mjsBody* thigh = AddLimb(AddLimb(torso, side, 0, 0.2), side, 0.2, 0.2);
    AddHinge(thigh, absl::StrCat("hip", leg), {0, 0, 1}, {-30, 30});
    const double bend = 50 * side.x;
    AddHinge(AddLimb(thigh, side, 0.2, 0.4), absl::StrCat("ankle", leg++), {-side.x * side.y, 1, 0},
             {bend - 20, bend + 20});
  }
  for (const int leg : {3, 0, 1, 2}) {  // OGBench's actions start with the last leg.
    AddMotor(spec, absl::StrCat("hip", leg));
    AddMotor(spec, absl::StrCat("ankle", leg));
  }
}

void AddBall(mjsBody* world) {
  mjsBody* ball = mjs_addBody(world, nullptr);
  ball->pos[2] = 0.5;
  mjs_addFreeJoint(ball);
  mjsGeom* geom = AddGeom(ball, Body::kAnt, mjGEOM_SPHERE, {0.25});
  geom->conaffinity = geom->priority = 1;
  geom->condim = 6;
}

}  // namespace

ModelPtr BuildModel(Body body, int walls) {
  const SpecPtr spec(mj_makeSpec(), mj_deleteSpec);
  spec->option.timestep = 0.02;
  spec->option.integrator = mjINT_RK4;
  // Neither changes the result. The mid-phase's tree would also go stale when walls move.
  spec->option.disableflags |= mjDSBL_MIDPHASE | mjDSBL_ISLAND;
  spec->memory = 1 << 20;

  mjsBody* world = mjs_findBody(spec.get(), "world");
  AddGeom(world, body, mjGEOM_PLANE, {0, 0, 1});
  for (int wall = 0; wall < walls; ++wall) {
    AddGeom(world, body, mjGEOM_BOX, {kCellSize / 2, kCellSize / 2, 1})->pos[2] = 1;
  }
  if (body == Body::kPoint) {
    AddPoint(world);
  } else {
    AddAnt(spec.get(), world);
  }
  if (body == Body::kAntAndBall) AddBall(world);

  ModelPtr model(mj_compile(spec.get(), nullptr), mj_deleteModel);
  ABSL_CHECK(model != nullptr) << mjs_getError(spec.get());
  return model;
}

}  // namespace empower
