#include "lib/nn/adam.h"

#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <utility>

#include "lib/nn/runtime.h"

namespace empower {

Adam::Adam(std::vector<at::Tensor> parameters)
    : parameters_(std::move(parameters)), steps_(at::zeros({}, parameters_.front().device())) {
  for (const at::Tensor& parameter : parameters_) {
    means_.push_back(at::zeros_like(parameter));
    squares_.push_back(at::zeros_like(parameter));
  }
}

void Adam::Step(double learning_rate) {
  steps_.add_(1);
  ShareOut(std::ssize(parameters_), [&](int64_t i) {
    const c10::NoGradGuard no_grad;
    const at::Tensor gradient = std::exchange(parameters_[i].mutable_grad(), {});
    at::_fused_adam_(parameters_[i], gradient, means_[i], squares_[i], /*max_exp_avg_sqs=*/{},
                     steps_, learning_rate, /*beta1=*/0.9, /*beta2=*/0.999, /*weight_decay=*/0,
                     /*eps=*/1e-8,
                     /*amsgrad=*/false, /*maximize=*/false);
  });
}

void Adam::Name(const std::string& name, NamedTensors& tensors) const {
  tensors[name + ".steps"] = steps_;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    tensors[absl::StrCat(name, ".", i, ".mean")] = means_[i];
    tensors[absl::StrCat(name, ".", i, ".square")] = squares_[i];
  }
}

}  // namespace empower
