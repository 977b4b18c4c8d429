#include "lib/nn/fourier_features.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/nn/operations.h"
#include "lib/nn/tensors.h"

namespace empower {
namespace {

// Each octave follows from the one below by the double-angle formulas.
at::Tensor WithFourierFeaturesOnCpu(const at::Tensor& scaled, const std::vector<int64_t>& positions,
                                    int64_t octaves) {
  const int64_t columns = scaled.size(1);
  const int64_t sines = FourierFeatureCount(positions, octaves) / 2;
  const at::Tensor result = at::empty({scaled.size(0), columns + (2 * sines)});
  const auto* in = scaled.const_data_ptr<float>();
  auto* out = result.data_ptr<float>();
  for (int64_t row = 0; row < scaled.size(0); ++row, in += columns, out += sines) {
    out = std::copy_n(in, columns, out);
    for (const int64_t position : positions) {
      double sine = std::sin(in[position]);
      double cosine = std::cos(in[position]);
      for (int64_t octave = 0; octave < octaves; ++octave, ++out) {
        out[0] = static_cast<float>(sine);
        out[sines] = static_cast<float>(cosine);
        sine = 2 * sine * std::exchange(cosine, (cosine - sine) * (cosine + sine));
      }
    }
  }
  return result;
}

}  // namespace

at::Tensor WithFourierFeatures(const at::Tensor& scaled, const std::vector<int64_t>& positions,
                               int64_t octaves) {
  if (FourierFeatureCount(positions, octaves) == 0) return scaled;
  if (UsesKernels(scaled)) return WithFourierFeaturesOnCpu(scaled.contiguous(), positions, octaves);
  const at::Tensor frequencies = at::arange(octaves, scaled.options()).exp2_();
  const at::Tensor phases = Columns(scaled, positions).unsqueeze(2).mul(frequencies).flatten(1);
  return at::cat({scaled, phases.sin(), phases.cos()}, 1);
}

}  // namespace empower
