#pragma once

#include <ATen/ATen.h>

#include <cmath>

namespace empower {

// The definition of Ê by Monte Carlo, differentiable: the mean over z and y = u_z + ε of
// ln N(y; u_z) − ln mean over z′ of N(y; u_z′).  u is [K, d] and `noise` [K, draws, d].
inline at::Tensor MonteCarloEmpowerment(const at::Tensor& u, const at::Tensor& noise) {
  const at::Tensor y = u.unsqueeze(1) + noise;
  const at::Tensor log_own = -noise.square().sum(2) / 2;
  const at::Tensor log_each = -(y.unsqueeze(2) - u).square().sum(3) / 2;
  return (log_own - log_each.logsumexp(2) + std::log(static_cast<double>(u.size(0)))).mean();
}

}  // namespace empower
