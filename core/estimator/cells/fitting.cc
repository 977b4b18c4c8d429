#include "core/estimator/cells/fitting.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <utility>
#include <vector>

#include "lib/nn/adam.h"

namespace empower {
namespace {

constexpr int64_t kBatchRows = 256;

}  // namespace

void Fitting::Minimise(const Mlp& network, int64_t updates,
                       const std::function<at::Tensor(int64_t)>& loss, double learning_rate) const {
  Adam adam({network.parameters()});
  for (int64_t update = 0; update < updates && !stop.stop_requested(); ++update) {
    loss(update).backward();
    adam.Step(learning_rate * static_cast<double>(updates - update) / static_cast<double>(updates));
    progress.Tick();
  }
}

void Fitting::Regress(const Mlp& network, int64_t updates,
                      const std::function<at::Tensor(const at::Tensor&)>& loss) const {
  Minimise(network, updates,
           [&](int64_t) { return loss(TrainingLog::Draw(log.training_rows, kBatchRows, rng)); });
}

void Fitting::Regress(const Mlp& network, int64_t updates, const at::Tensor& inputs,
                      const at::Tensor& targets, double learning_rate) const {
  const auto loss = [&](int64_t /*update*/) {
    const at::Tensor batch = rng.Below(inputs.size(0), {kBatchRows});
    return at::mse_loss(network(inputs.index_select(0, batch)), targets.index_select(0, batch));
  };
  Minimise(network, updates, loss, learning_rate);
}

at::Tensor Fitting::Score(const Estimate& estimate, const at::Tensor& observations) const {
  std::vector<at::Tensor> slices = observations.split(estimate.slice_states());
  ShareOut(std::ssize(slices), [&](int64_t i) {
    const c10::NoGradGuard constant;
    slices[i] = stop.stop_requested() ? at::zeros({slices[i].size(0)})
                                      : estimate.Empowerment(slices[i]).cpu();
  });
  return at::cat(slices);
}

Displacements::Displacements(const Fitting& fitting, Place place)
    : log_(fitting.log), place_(std::move(place)) {
  const at::Tensor sample = Raw(TrainingLog::Draw(log_.training_rows, 8192, fitting.rng));
  scale_ = 0.8 * ((sample != 0).sum(0) + 1) / sample.abs().sum(0).clamp_min(1e-3);
}

at::Tensor Displacements::operator()(const at::Tensor& rows) const {
  return Raw(rows).mul_(scale_).clamp_(-5, 5);
}

at::Tensor Displacements::Raw(const at::Tensor& rows) const {
  const at::Tensor later = at::minimum(rows.unsqueeze(1) + at::tensor(at::IntArrayRef(kLags)),
                                       log_.last_rows.index_select(0, rows).unsqueeze(1));
  const at::Tensor places =
      place_(log_.observations.index_select(0, at::cat({rows.unsqueeze(1), later}, 1).flatten()))
          .view({rows.size(0), 1 + std::ssize(kLags), -1});
  return (places.slice(1, 1) - places.slice(1, 0, 1)).flatten(1);
}

}  // namespace empower
