#include "services/estimator/readout.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

namespace empower {
namespace {

// Up to this |P|, no term of A · exp P that matters leaves float32's range.
constexpr double kSafeExponent = 30;

// K points span at most K dimensions: the Cholesky factor of their Gram matrix has the same
// distances. The Gram matrix of centred points is singular, hence the ridge.
at::Tensor ReduceDimensions(const at::Tensor& centred) {
  const at::Tensor u = centred.to(at::kDouble);
  const at::Tensor gram = at::bmm(u, u.mT());
  const at::Tensor diagonal = gram.diagonal(0, 1, 2);
  diagonal.add_(1e-6 * (1 + diagonal.mean(1, true)));
  return std::get<0>(at::linalg_cholesky_ex(gram)).to(at::kFloat);
}

// mean over z, m of ln (A · exp P)[z, m] for one state, without forming an exponential that can
// overflow. u is [K, d].
at::Tensor MeanLogMixtureOfDistant(const at::Tensor& embeddings, const at::Tensor& draws) {
  const at::Tensor u = embeddings.to(at::kDouble);
  const at::Tensor p = at::mm(u, draws.to(at::kDouble));
  const at::Tensor log_a = LogOverlap(u.unsqueeze(0), u.unsqueeze(0))[0];
  return at::logsumexp(log_a.unsqueeze(2) + p.unsqueeze(0), 1).mean();
}

}  // namespace

at::Tensor LogOverlap(const at::Tensor& a, const at::Tensor& b) {
  const at::Tensor squares = (a * a).sum(2).unsqueeze(2) + (b * b).sum(2).unsqueeze(1);
  return at::baddbmm(squares, a, b.mT(), /*beta=*/-0.5);
}

Readout::Readout(int64_t skills, int64_t embedding_size, int64_t pairs, at::Device device) {
  const int64_t dimensions = std::min(skills, embedding_size);
  const int64_t half = std::max(pairs, dimensions);
  const at::Tensor white = std::get<0>(at::linalg_qr(TensorRng(0).Normal({half, dimensions}))).t() *
                           std::sqrt(static_cast<double>(half));
  draws_ = at::cat({white, -white}, 1).contiguous().to(device);
}

// With P[z, m] = u_z · ε_m and A[z, z′] = exp(−½ ‖u_z − u_z′‖²), and since the ε_m sum to zero,
//
//   Ê = ln K − mean over z, m of ln (A · exp P)[z, m].
at::Tensor Readout::operator()(const at::Tensor& embeddings) const {
  at::Tensor u = embeddings - embeddings.mean(1, true);
  if (u.size(2) > draws_.size(0)) u = ReduceDimensions(u);

  const at::Tensor p = at::matmul(u, draws_);  // [states, K, M]
  const at::Tensor distant = (p.flatten(1).amax(1) > kSafeExponent).nonzero().cpu();
  const at::Tensor mean_log = at::bmm(LogOverlap(u, u).exp_(), p.exp_()).log_().flatten(1).mean(1);
  for (int64_t i = 0; i < distant.size(0); ++i) {
    const auto state = distant[i].item<int64_t>();
    mean_log[state].copy_(MeanLogMixtureOfDistant(u[state], draws_));
  }
  const double limit = std::log(static_cast<double>(u.size(1)));
  return (limit - mean_log).clamp_(0, limit);
}

void Readout::Name(const std::string& name, NamedTensors& tensors) const {
  tensors[name + ".draws"] = draws_;
}

}  // namespace empower
