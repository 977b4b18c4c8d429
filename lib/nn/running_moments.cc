#include "lib/nn/running_moments.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

namespace empower {

RunningMoments::RunningMoments(int64_t columns, int64_t memory, at::Device device)
    : memory_(memory),
      batches_(at::zeros({}, device)),
      mean_(at::zeros({1, columns}, device)),
      variance_(at::ones({1, columns}, device)) {}

// Chan, Golub and LeVeque's formula for two sets, of which the new has the share r.
void RunningMoments::Add(const at::Tensor& batch, const at::Tensor& weight) {
  const at::Tensor r = weight / batches_.add_(weight).clamp(1, memory_);
  const at::Tensor mean = batch.mean(0, /*keepdim=*/true);
  const at::Tensor shift = mean - mean_;
  variance_.lerp_((batch - mean).square().mean(0, /*keepdim=*/true) + ((1 - r) * shift.square()),
                  r);
  mean_.add_(r * shift);
}

void RunningMoments::Name(const std::string& name, NamedTensors& tensors) const {
  tensors.insert(
      {{name + ".batches", batches_}, {name + ".mean", mean_}, {name + ".variance", variance_}});
}

}  // namespace empower
