#include "services/estimator/losses.h"

#include <ATen/ATen.h>

#include <cmath>

#include "services/estimator/readout.h"

namespace empower {

// One product: [φ, ‖φ‖², 1] · [2ψ, −1, −‖ψ‖²] / d.
at::Tensor LogDensity(const at::Tensor& phi, const at::Tensor& psi) {
  const at::Tensor ones = at::ones({phi.size(0), 1}, phi.options());
  const at::Tensor left = at::cat({phi, (phi * phi).sum(1, true), ones}, 1);
  const at::Tensor right = at::cat({-2 * psi, ones, (psi * psi).sum(1, true)}, 1);
  return at::mm(left, (right / -phi.size(1)).t());
}

// With c = min(x, 5), ℓ = e^c (1 − c) + (e^c − 1) x. Its derivative is the factor on x, so the
// rest is held constant, which spares autograd most of the work on a [B, B] matrix.
at::Tensor MeanMatchingLoss(const at::Tensor& log_prediction, const at::Tensor& log_target) {
  const at::Tensor x = (log_target - log_prediction).flatten();
  const at::Tensor c = x.detach().clamp_max(5);
  const at::Tensor e = c.exp();
  return (e.sum() - at::dot(e, c) + at::dot(e - 1, x)) / x.numel();
}

at::Tensor QLoss(const at::Tensor& log_q, const at::Tensor& log_next_v, double discount) {
  const at::Tensor here = ((1 - discount) + (discount * log_next_v.diagonal().exp())).log();
  return MeanMatchingLoss(log_q, log_next_v + std::log(discount)) +
         MeanMatchingLoss(log_q.diagonal(), here);
}

// At y = u_z + ε the softmax's logits are −½ ‖u_z − u_z′‖² + ε · (u_z′ − u_z) + const, and the part
// in u_z alone does not affect it.
at::Tensor EmpowermentGradient(const at::Tensor& u, const at::Tensor& skills,
                               const at::Tensor& noise) {
  const at::Tensor all = u - u.mean(1, true);
  const at::Tensor own = all.gather(1, skills.unsqueeze(2).expand({-1, -1, u.size(2)}));
  const at::Tensor shifts = at::bmm(at::cat({noise, -noise}, 1), all.mT());  // [states, 2M, K]
  const at::Tensor logits = LogOverlap(own, all).unsqueeze(2) + shifts.unsqueeze(1);
  return own - at::bmm(logits.softmax(3).mean(2), all);
}

}  // namespace empower
