#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>

#include "lib/nn/tensors.h"

namespace empower {

// −½ ‖a_i − b_j‖² for a [states, i, d] and b [states, j, d], as [states, i, j].
at::Tensor LogOverlap(const at::Tensor& a, const at::Tensor& b);

// Reads empowerment off skill embeddings u_z, whose futures are the Gaussians N(u_z, I):
//
//   Ê = mean over z of KL( N(u_z, I) ‖ mean over z′ of N(u_z′, I) ),   between 0 and ln K.
//
// The expectation is taken over fixed draws, so equal embeddings always give the same value.
class Readout {
 public:
  Readout(int64_t skills, int64_t embedding_size, int64_t pairs, at::Device device = at::kCPU);

  // [states, skills, embedding size] -> [states], in nats.
  at::Tensor operator()(const at::Tensor& embeddings) const;

  // The same without a look at the values, which a CUDA graph cannot take. Off the CPU it costs K
  // times the memory.
  at::Tensor InStep(const at::Tensor& embeddings) const;

  void Name(const std::string& name, NamedTensors& tensors) const;

 private:
  // Centred, and in no more dimensions than the draws have.
  at::Tensor Prepare(const at::Tensor& embeddings) const;

  at::Tensor draws_;  // [min(d, K), M]: mean exactly 0 and covariance exactly I.
};

}  // namespace empower
