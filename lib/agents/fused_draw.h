#pragma once

#include "lib/agents/squashed_gaussian.h"

namespace empower {

// SquashedGaussian::Draw on the CPU, as a single autograd operation in place of about fifty.
SquashedGaussian::Sample FusedDraw(const at::Tensor& head, const at::Tensor& noise);

}  // namespace empower
