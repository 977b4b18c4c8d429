#include "core/estimator/gaussian/losses.h"

#include <ATen/ATen.h>

#include <cmath>

#include "core/estimator/gaussian/readout.h"
#include "lib/nn/operations.h"

namespace empower {

// One product: [φ, ‖φ‖², 1] · [2ψ, −1, −‖ψ‖²] / d.
at::Tensor LogDensity(const at::Tensor& phi, const at::Tensor& psi) {
  const at::Tensor ones = at::ones({phi.size(0), 1}, phi.options());
  const at::Tensor left = at::cat({phi, (phi * phi).sum(1, true), ones}, 1);
  const at::Tensor right = at::cat({-2 * psi, ones, (psi * psi).sum(1, true)}, 1);
  return InnerProducts(left, right / -phi.size(1));
}

at::Tensor MeanMatchingLoss(const at::Tensor& log_prediction, const at::Tensor& log_target) {
  const at::Tensor x = at::atleast_2d(log_target - log_prediction);
  return SumExponentialLoss(x).sum() / x.numel();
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
  const at::Tensor shifts = Products(at::cat({noise, -noise}, 1), all.mT());  // [states, 2M, K]
  const at::Tensor logits = LogOverlap(own, all).unsqueeze(2) + shifts.unsqueeze(1);
  return own - Products(logits.softmax(3).mean(2), all);
}

}  // namespace empower
