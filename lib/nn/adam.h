#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <vector>

#include "lib/nn/tensors.h"

namespace empower {

// Adam with the usual constants, in one fused pass over each parameter.
class Adam {
 public:
  explicit Adam(std::vector<at::Tensor> parameters);

  // Applies and clears the gradient that each parameter must have.
  void Step(double learning_rate);
  void Name(const std::string& name, NamedTensors& tensors) const;

 private:
  std::vector<at::Tensor> parameters_;
  std::vector<at::Tensor> means_;
  std::vector<at::Tensor> squares_;
  at::Tensor steps_;
};

}  // namespace empower
