#pragma once

#include <mujoco/mujoco.h>

namespace empower {

// The most degrees of freedom that SolveContacts takes.
inline constexpr int kMaxDegreesOfFreedom = 24;

// Sets qacc to the minimum of MuJoCo's own cost for joint limits and pyramidal contacts,
//
//   ½ aᵀ M a − aᵀ f + ½ Σ_i D_i min(0, J_i a − aref_i)²,
//
// given M, the forces and dense constraint rows. The cost is quadratic once it is known which rows
// push, so it guesses them from qacc_warmstart, solves, and guesses again. Returns false if the
// guesses do not settle.
[[nodiscard]] bool SolveContacts(const mjModel& model, mjData& data);

}  // namespace empower
