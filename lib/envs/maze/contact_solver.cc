#include "lib/envs/maze/contact_solver.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>

namespace empower {
namespace {

constexpr int kMaxGuesses = 12;
constexpr int kMaxRows = 128;
constexpr int kSize = kMaxDegreesOfFreedom;

// Padded with zeros to a fixed length, so that loops become a few vector instructions.
using Vector = std::array<double, kSize>;
using Square = std::array<Vector, kSize>;

[[gnu::always_inline]] inline void AddScaled(Vector& __restrict sum, double factor,
                                             const Vector& __restrict term) {
#pragma GCC unroll 16
  for (int i = 0; i < kSize; ++i) sum[i] += factor * term[i];
}

// Solves h x = b for a positive definite h. Eliminating from the last row, which is a limb's, keeps
// the zeros between limbs.
[[gnu::always_inline]] inline Vector Solve(Square& h, Vector b, int size) {
  Vector inverse{};
  for (int pivot = size - 1; pivot >= 0; --pivot) {
    inverse[pivot] = 1 / h[pivot][pivot];
    for (int row = 0; row < pivot; ++row) {
      if (h[pivot][row] == 0) continue;
      const double factor = -h[pivot][row] * inverse[pivot];
      AddScaled(h[row], factor, h[pivot]);
      b[row] += factor * b[pivot];
    }
  }
  for (int row = 0; row < size; ++row) {
    for (int known = 0; known < row; ++known) b[row] -= h[row][known] * b[known];
    b[row] *= inverse[row];
  }
  return b;
}

// No sum is reordered or fused, so every instruction set gives the same bits.
[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]] bool Settle(
    const Square& inertia, const Vector& force, int size, mjData& data) {
  const auto pushing_at = [&](const double* acceleration) {
    std::bitset<kMaxRows> pushing;
    for (ptrdiff_t row = 0; row < data.nefc; ++row) {
      double along = 0;
      for (int i = 0; i < size; ++i) along += data.efc_J[(row * size) + i] * acceleration[i];
      pushing[row] = along < data.efc_aref[row];
    }
    return pushing;
  };
  std::bitset<kMaxRows> guess = pushing_at(data.qacc_warmstart);
  for (int attempt = 0; attempt < kMaxGuesses; ++attempt) {
    Square h = inertia;
    Vector b = force;
    for (ptrdiff_t row = 0; row < data.nefc; ++row) {
      if (!guess[row]) continue;
      Vector j{};
      std::copy_n(data.efc_J + (row * size), size, j.begin());
      AddScaled(b, data.efc_D[row] * data.efc_aref[row], j);
      for (int i = 0; i < size; ++i) {
        if (j[i] != 0) AddScaled(h[i], data.efc_D[row] * j[i], j);
      }
    }
    std::copy_n(Solve(h, b, size).begin(), size, data.qacc);
    const std::bitset<kMaxRows> found = pushing_at(data.qacc);
    if (found == guess) return true;
    guess = found;
  }
  return false;
}

}  // namespace

bool SolveContacts(const mjModel& model, mjData& data) {
  if (data.nefc > kMaxRows) return false;
  const auto size = static_cast<int>(model.nv);
  Square inertia{};
  Vector force{};
  for (int row = 0; row < size; ++row) {
    force[row] = data.qfrc_passive[row] - data.qfrc_bias[row] + data.qfrc_actuator[row];
    for (int at = model.M_rowadr[row]; at < model.M_rowadr[row] + model.M_rownnz[row]; ++at) {
      inertia[row][model.M_colind[at]] = inertia[model.M_colind[at]][row] = data.M[at];
    }
  }
  return Settle(inertia, force, size, data);
}

}  // namespace empower
