#pragma once

#include <mujoco/mujoco.h>

#include <initializer_list>
#include <memory>
#include <span>

// What every world needs of MuJoCo.
namespace empower {

using SpecPtr = std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)>;
using ModelPtr = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;
using DataPtr = std::unique_ptr<mjData, decltype(&mj_deleteData)>;

// Instability is reported to callers, so from now on MuJoCo's warnings are dropped. One of its
// errors, from which it cannot go on, is printed and ends the process.
void HandleMujocoMessages();

// It calls the above.
DataPtr NewData(const mjModel& model);

// Starts afresh from exactly this state.
void SetState(const mjModel& model, mjData& data, std::span<const double> qpos,
              std::span<const double> qvel);

// False if MuJoCo has reported instability since the last reset; the state is then meaningless.
bool IsStable(const mjModel& model, mjData& data);

// Sets the first values of an array in a spec.
void Fill(double* field, std::initializer_list<double> values);

}  // namespace empower
