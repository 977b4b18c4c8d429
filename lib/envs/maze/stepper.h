#pragma once

#include <mujoco/mujoco.h>

namespace empower {

// Does what mj_step does for a model from BuildModel, in less than half the time. It calls
// MuJoCo's own stages but only those that such a model needs, tests bounding boxes
// in place of the broad phase, and solves the contacts with SolveContacts.
//
// That solves them exactly, as OGBench's MuJoCo 3.2.7 does; this MuJoCo's solver now and then stops
// 1e-6 short. A wall whose conaffinity is 0 is not there. Instability shows in the data's warnings.
void StepQuickly(const mjModel& model, mjData& data);

}  // namespace empower
