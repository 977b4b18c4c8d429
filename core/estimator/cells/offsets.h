#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "lib/nn/tensors.h"

namespace empower {

// Two columns may move in step for part of a log, as a gripper's x does with that of what it holds.
// Much then depends on how far a state is from that line, on a scale far finer than either column's
// range. A small network is too slow to find that out, so it is given these offsets.
struct Offsets {
  // With tensors for a stored model to fill.
  Offsets(int64_t columns, int64_t count);
  // The few that stand out in a sample of standardised places [n, columns]. Often there are none.
  static Offsets Find(const at::Tensor& places, TensorRng& rng);

  // [n, columns] -> [n, feature_count]
  at::Tensor Features(const at::Tensor& places) const;
  int64_t count() const { return lines.size(1); }
  int64_t feature_count() const { return 3 * count(); }

  void Name(NamedTensors& tensors) const;

  at::Tensor lines;  // [columns + 1, count]: each one's unit normal, and then its constant.
};

}  // namespace empower
