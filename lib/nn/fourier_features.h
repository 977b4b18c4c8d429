#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace empower {

// Appends to constant, scaled rows the sines and then the cosines of each position column times 1,
// 2, 4, ... From those a small network learns a sharp change, as across a wall, far sooner.
at::Tensor WithFourierFeatures(const at::Tensor& scaled, const std::vector<int64_t>& positions,
                               int64_t octaves);

// `columns`, unless they are too many for Fourier features to help.
inline std::vector<int64_t> FewOrNone(const std::vector<int64_t>& columns) {
  return columns.size() <= 6 ? columns : std::vector<int64_t>();
}

// The number of columns that WithFourierFeatures appends.
inline int64_t FourierFeatureCount(const std::vector<int64_t>& positions, int64_t octaves) {
  return 2 * octaves * std::ssize(positions);
}

}  // namespace empower
