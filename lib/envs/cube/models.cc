#include "lib/envs/cube/models.h"

#include <absl/base/no_destructor.h>
#include <absl/cleanup/cleanup.h>
#include <absl/log/absl_check.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "lib/envs/cube/robot_files.h"

namespace empower {
namespace {

// The files are checksummed, so a failure here is a fault of this program.
SpecPtr Parse(const std::string& xml) {
  std::array<char, 500> error{};
  SpecPtr spec(mj_parseXMLString(xml.c_str(), nullptr, error.data(), error.size()), mj_deleteSpec);
  ABSL_CHECK(spec != nullptr) << error.data();
  return spec;
}

ModelPtr Compile(mjSpec* spec, const mjVFS& files) {
  ModelPtr model(mj_compile(spec, &files), mj_deleteModel);
  ABSL_CHECK(model != nullptr) << mjs_getError(spec);
  return model;
}

// Its meshes are only drawn, and would take seconds to load.
SpecPtr BareArm(const std::string& xml) {
  SpecPtr arm = Parse(xml);
  std::vector<mjsElement*> unwanted;
  for (const mjtObj type : {mjOBJ_GEOM, mjOBJ_MESH, mjOBJ_KEY}) {
    for (mjsElement* element = mjs_firstElement(arm.get(), type); element != nullptr;
         element = mjs_nextElement(arm.get(), element)) {
      if (type != mjOBJ_GEOM || mjs_asGeom(element)->type == mjGEOM_MESH)
        unwanted.push_back(element);
    }
  }
  for (mjsElement* element : unwanted) mjs_delete(arm.get(), element);
  return arm;
}

mjsGeom* AddGeom(mjsBody* body, mjtGeom type, std::initializer_list<double> size) {
  mjsGeom* geom = mjs_addGeom(body, nullptr);
  geom->type = type;
  Fill(geom->size, size);
  return geom;
}

// The fence stops the cube alone.
void AddTable(mjsBody* world) {
  AddGeom(world, mjGEOM_PLANE, {1, 1, 0.01});
  const auto add_fence = [&](std::initializer_list<double> size,
                             std::initializer_list<double> position) {
    mjsGeom* fence = AddGeom(world, mjGEOM_BOX, size);
    Fill(fence->pos, position);
    fence->contype = 0;
    fence->conaffinity = 2;
  };
  for (const double x : {kFenceNear, kFenceFar}) add_fence({0.003, kFenceSide, 0.2}, {x, 0, 0.1});
  for (const double y : {-kFenceSide, kFenceSide})
    add_fence({(kFenceFar - kFenceNear) / 2, 0.003, 0.2}, {(kFenceNear + kFenceFar) / 2, y, 0.1});

  mjsBody* cube = mjs_addBody(world, nullptr);
  Fill(cube->pos, {0.3, 0, kCubeHalfSide});
  mjs_addFreeJoint(cube);
  mjsGeom* geom = AddGeom(cube, mjGEOM_BOX, {kCubeHalfSide, kCubeHalfSide, kCubeHalfSide});
  geom->density = 1240;
  geom->contype = 3;
  geom->solref[0] = 0.004;
}

absl::StatusOr<CubeModels> Build() {
  ASSIGN_OR_RETURN(const auto contents, RobotFiles());
  mjVFS files;
  mj_defaultVFS(&files);
  const absl::Cleanup release = [&] { mj_deleteVFS(&files); };
  for (const auto& [name, bytes] : contents) {
    mj_addBufferVFS(&files, ("assets/" + name).c_str(), bytes.data(),
                    static_cast<int>(bytes.size()));
  }

  const SpecPtr gripper = Parse(contents.at("2f85.xml"));
  const SpecPtr scene = BareArm(contents.at("ur5e.xml"));
  scene->option.cone = gripper->option.cone;
  scene->option.impratio = gripper->option.impratio;
  // Meshes collide as they do in OGBench's MuJoCo 3.2.7.
  scene->option.disableflags |= mjDSBL_NATIVECCD | mjDSBL_MULTICCD | mjDSBL_ISLAND;
  // With so few geoms on a body, testing their bounding boxes costs more than it saves.
  scene->option.disableflags |= mjDSBL_MIDPHASE;
  gripper->option = scene->option;
  ABSL_CHECK(mjs_attach(mjs_findElement(scene.get(), mjOBJ_SITE, "attachment_site"),
                        mjs_findBody(gripper.get(), "base_mount")->element, "gripper/",
                        "") != nullptr)
      << mjs_getError(scene.get());
  AddTable(mjs_findBody(scene.get(), "world"));
  scene->memory = 1 << 21;

  CubeModels models{.scene = Compile(scene.get(), files),
                    .arm = Compile(BareArm(contents.at("ur5e.xml")).get(), files)};
  for (ptrdiff_t joint = 0; const double gain : {4500, 4500, 4500, 2000, 2000, 500}) {
    models.scene->actuator_gainprm[joint * mjNGAIN] = gain;
    models.scene->actuator_biasprm[(joint++ * mjNBIAS) + 1] = -gain;
  }
  // CubeSimulation applies these limits itself.
  std::fill_n(models.scene->actuator_ctrllimited, models.scene->nu, false);
  std::fill_n(models.scene->actuator_forcelimited, models.scene->nu, false);
  return models;
}

}  // namespace

absl::StatusOr<const CubeModels*> LoadCubeModels() {
  static const absl::NoDestructor<absl::StatusOr<CubeModels>> kModels(Build());
  RETURN_IF_ERROR(kModels->status());
  return &**kModels;
}

}  // namespace empower
