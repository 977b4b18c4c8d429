#include "lib/envs/maze/contact_solver.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <utility>

namespace empower {
namespace {

constexpr int kMaxGuesses = 12;
constexpr int kMaxRows = 128;
constexpr int kSmallSize = 16;  // Enough for the ant alone.

// Padded with zeros to a fixed length, so that loops become a few vector instructions.
template <size_t Size>
using Vector = std::array<double, Size>;
template <size_t Size>
using Square = std::array<Vector<Size>, Size>;

template <size_t Size>
[[gnu::always_inline]] inline void AddScaled(Vector<Size>& __restrict sum, double factor,
                                             const Vector<Size>& __restrict term) {
#pragma GCC unroll 24
  for (size_t i = 0; i < Size; ++i) sum[i] += factor * term[i];
}

// Solves h x = b for a positive definite h. Eliminating from the last row, which is a limb's, keeps
// the zeros between limbs.
template <size_t Size>
[[gnu::always_inline]] inline Vector<Size> Solve(Square<Size>& h, Vector<Size> b, int size) {
  Vector<Size> inverse{};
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

// M and f.
template <size_t Size>
std::pair<Square<Size>, Vector<Size>> FreeMotion(const mjModel& model, const mjData& data) {
  Square<Size> inertia{};
  Vector<Size> force{};
  for (int row = 0; row < model.nv; ++row) {
    force[row] = data.qfrc_passive[row] - data.qfrc_bias[row] + data.qfrc_actuator[row];
    for (int at = model.M_rowadr[row]; at < model.M_rowadr[row] + model.M_rownnz[row]; ++at) {
      inertia[row][model.M_colind[at]] = inertia[model.M_colind[at]][row] = data.M[at];
    }
  }
  return {inertia, force};
}

template <size_t Size>
[[gnu::always_inline]] inline bool Settle(const mjModel& model, mjData& data) {
  const auto size = static_cast<int>(model.nv);
  const auto [inertia, force] = FreeMotion<Size>(model, data);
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
    Square<Size> h = inertia;
    Vector<Size> b = force;
    for (ptrdiff_t row = 0; row < data.nefc; ++row) {
      if (!guess[row]) continue;
      Vector<Size> j{};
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

// No sum is reordered or fused, so every instruction set gives the same bits.
[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]] bool SettleAnySize(
    const mjModel& model, mjData& data) {
  return model.nv <= kSmallSize ? Settle<kSmallSize>(model, data)
                                : Settle<kMaxDegreesOfFreedom>(model, data);
}

}  // namespace

bool SolveContacts(const mjModel& model, mjData& data) {
  return data.nefc <= kMaxRows && SettleAnySize(model, data);
}

}  // namespace empower
