#include "lib/envs/maze/stepper.h"

#include <span>

#include "lib/base/random.h"
#include "lib/envs/maze/models.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

// Towards a wall's corner, so that the body lands on its back and wedges its legs.
void Throw(const mjModel& model, mjData& data, Rng& rng) {
  mj_resetData(&model, &data);
  for (double& speed : std::span(data.qvel, model.nv)) speed = 4 * rng.Normal();
  data.qpos[0] = 3;
  data.qpos[1] = rng.Uniform(0, 3);
  data.qvel[0] = -3;
  if (model.nq > 15) Fill(data.qpos + 15, {2.4, data.qpos[1]});  // A ball is in the way.
}

TEST(StepperTest, AgreesWithMujocosOwnStepWhenThatIsSolvedExactly) {
  for (const Body body : {Body::kAnt, Body::kPoint, Body::kAntAndBall}) {
    const ModelPtr model = BuildModel(body, 1);
    model->opt.tolerance = 0;
    model->opt.ls_tolerance = 1e-6;
    const DataPtr quick = NewData(*model);
    const DataPtr own = NewData(*model);
    Rng rng(0);
    int wall_contacts = 0;
    for (int step = 0; step < 3000; ++step) {
      if (step % 60 == 0) Throw(*model, *quick, rng);
      for (double& control : std::span(quick->ctrl, model->nu)) control = rng.Uniform(-1.5, 1.5);
      mj_copyData(own.get(), model.get(), quick.get());
      StepQuickly(*model, *quick);
      mj_step(model.get(), own.get());
      for (int i = 0; i < model->nq; ++i) ASSERT_NEAR(quick->qpos[i], own->qpos[i], 1e-9) << step;
      for (int i = 0; i < model->nv; ++i) ASSERT_NEAR(quick->qvel[i], own->qvel[i], 1e-9) << step;
      for (const mjContact& contact : std::span(own->contact, own->ncon))
        wall_contacts += contact.geom[1] == kFirstWallGeom ? 1 : 0;
    }
    EXPECT_GT(wall_contacts, 50);
  }
}

}  // namespace
}  // namespace empower
