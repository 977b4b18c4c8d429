#include "lib/nn/waves.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>

#include "lib/nn/tensors.h"

namespace empower {

at::Tensor WithWaves(const at::Tensor& scaled, const std::vector<int64_t>& positions,
                     int64_t octaves) {
  if (WaveCount(positions, octaves) == 0) return scaled;
  const at::Tensor frequencies = at::arange(octaves, scaled.options()).exp2_();
  const at::Tensor phases = Columns(scaled, positions).unsqueeze(2).mul(frequencies).flatten(1);
  return at::cat({scaled, phases.sin(), phases.cos()}, 1);
}

}  // namespace empower
