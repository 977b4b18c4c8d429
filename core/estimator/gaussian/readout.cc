#include "core/estimator/gaussian/readout.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "lib/nn/kernels.h"
#include "lib/nn/operations.h"

namespace empower {
namespace {

// Up to this |P|, no term of A · exp P that matters leaves float32's range.
constexpr float kSafeExponent = 30;

// K points span at most K dimensions: the Cholesky factor of their Gram matrix has the same
// distances. The Gram matrix of centred points is singular, hence the ridge.
at::Tensor ReduceDimensions(const at::Tensor& centred) {
  const at::Tensor u = centred.to(at::kDouble);
  const at::Tensor gram = at::bmm(u, u.mT());
  const at::Tensor diagonal = gram.diagonal(0, 1, 2);
  diagonal.add_(1e-6 * (1 + diagonal.mean(1, true)));
  return std::get<0>(at::linalg_cholesky_ex(gram)).to(at::kFloat);
}

// With P[z, m] = u_z · ε_m and A[z, z′] = exp(−½ ‖u_z − u_z′‖²), and since the ε_m sum to zero,
//
//   Ê = ln K − mean over z, m of ln (A · exp P)[z, m].
//
// The next three take u [states, K, d] and give that mean for each state.

// Forms no exponential that can overflow.
at::Tensor SafeMeanLog(const at::Tensor& embeddings, const at::Tensor& draws) {
  const at::Tensor u = embeddings.to(at::kDouble);
  const at::Tensor p = at::matmul(u, draws.to(at::kDouble));
  return at::logsumexp(LogOverlap(u, u).unsqueeze(3) + p.unsqueeze(1), 2)
      .flatten(1)
      .mean(1)
      .to(at::kFloat);
}

at::Tensor PlainMeanLog(const at::Tensor& u, const at::Tensor& draws) {
  const at::Tensor p = at::matmul(u, draws);
  const at::Tensor distant = (p.flatten(1).amax(1) > kSafeExponent).nonzero().flatten();
  const at::Tensor means = at::bmm(LogOverlap(u, u).exp_(), p.exp_()).log_().flatten(1).mean(1);
  if (distant.size(0) == 0) return means;
  for (const at::Tensor& some : distant.split(32))
    means.index_copy_(0, some, SafeMeanLog(u.index_select(0, some), draws));
  return means;
}

// A state at a time, so that its matrices stay in the cache.
at::Tensor FusedMeanLog(const at::Tensor& u, const at::Tensor& draws) {
  const int64_t k = u.size(1);
  const int64_t d = u.size(2);
  const int64_t m = draws.size(1);
  const at::Tensor means = at::empty({u.size(0)});
  const at::Tensor scratch = at::empty({(2 * k * m) + (k * k) + k});
  auto* p = scratch.data_ptr<float>();
  float* mixture = p + (k * m);
  float* a = mixture + (k * m);
  float* halves = a + (k * k);  // −½ ‖u_z‖²
  for (int64_t i = 0; i < u.size(0); ++i) {
    const float* own = u.const_data_ptr<float>() + (i * k * d);
    float& mean = means.data_ptr<float>()[i];
    kernels::Multiply(own, draws.const_data_ptr<float>(), p, k, d, m);
    if (kernels::Exponentiate(p, k * m, kSafeExponent) > 0) {
      mean = SafeMeanLog(u.narrow(0, i, 1), draws).item<float>();
      continue;
    }
    kernels::Multiply(own, kernels::Layout::kAsStored, own, kernels::Layout::kTransposed, a, k, d,
                      k);
    for (int64_t z = 0; z < k; ++z) halves[z] = -a[z * (k + 1)] / 2;
    for (int64_t z = 0; z < k; ++z) {
      const float half = halves[z];
#pragma omp simd
      for (int64_t other = 0; other < k; ++other) a[(z * k) + other] += half + halves[other];
    }
    kernels::Exponentiate(a, k * k, 0);
    kernels::Multiply(a, p, mixture, k, k, m);
    mean = kernels::SumLog(mixture, k * m) / static_cast<float>(k * m);
  }
  return means;
}

at::Tensor EmpowermentOf(const at::Tensor& mean_log, int64_t skills) {
  const double limit = std::log(static_cast<double>(skills));
  return (limit - mean_log).clamp_(0, limit);
}

}  // namespace

at::Tensor LogOverlap(const at::Tensor& a, const at::Tensor& b) {
  const at::Tensor squares = (a * a).sum(2).unsqueeze(2) + (b * b).sum(2).unsqueeze(1);
  return Products(a, b.mT()).add_(squares, -0.5);
}

Readout::Readout(int64_t skills, int64_t embedding_size, int64_t pairs, at::Device device) {
  const int64_t dimensions = std::min(skills, embedding_size);
  const int64_t half = std::max(pairs, dimensions);
  const at::Tensor white = std::get<0>(at::linalg_qr(TensorRng(0).Normal({half, dimensions}))).t() *
                           std::sqrt(static_cast<double>(half));
  draws_ = at::cat({white, -white}, 1).contiguous().to(device);
}

at::Tensor Readout::Prepare(const at::Tensor& embeddings) const {
  const at::Tensor u = embeddings - embeddings.mean(1, true);
  return (u.size(2) > draws_.size(0) ? ReduceDimensions(u) : u).contiguous();
}

at::Tensor Readout::operator()(const at::Tensor& embeddings) const {
  const at::Tensor u = Prepare(embeddings);
  return EmpowermentOf(UsesKernels(u) ? FusedMeanLog(u, draws_) : PlainMeanLog(u, draws_),
                       u.size(1));
}

at::Tensor Readout::InStep(const at::Tensor& embeddings) const {
  if (UsesKernels(embeddings)) return (*this)(embeddings);
  return EmpowermentOf(SafeMeanLog(Prepare(embeddings), draws_), embeddings.size(1));
}

void Readout::Name(const std::string& name, NamedTensors& tensors) const {
  tensors[name + ".draws"] = draws_;
}

}  // namespace empower
