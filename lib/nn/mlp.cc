#include "lib/nn/mlp.h"

#include <ATen/ATen.h>

#include <cmath>
#include <ranges>

#include "lib/nn/fused_mlp.h"
#include "lib/nn/operations.h"

namespace empower {
namespace {

struct LayerViews {
  at::Tensor weight;
  at::Tensor bias;
  at::Tensor gain;
  at::Tensor shift;
};

// By one split, whose gradient is a single concatenation.
std::vector<LayerViews> ViewsOf(const MlpShape& shape, const at::Tensor& flat) {
  std::vector<int64_t> sizes;
  for (const MlpShape::Layer& layer : shape.Layers()) {
    sizes.push_back(layer.inputs * layer.outputs);
    sizes.insert(sizes.end(), layer.normalised ? 3 : 1, layer.outputs);
  }
  const std::vector<at::Tensor> parts = flat.split_with_sizes(sizes);
  std::vector<LayerViews> views;
  for (auto part = parts.begin(); const MlpShape::Layer& layer : shape.Layers()) {
    views.push_back({.weight = (part++)->view({layer.inputs, layer.outputs}), .bias = *part++});
    if (!layer.normalised) continue;
    views.back().gain = *part++;
    views.back().shift = *part++;
  }
  return views;
}

// The rest of a network, given the output of its first dense layer.
at::Tensor Continue(const std::vector<LayerViews>& layers, at::Tensor y) {
  for (size_t i = 0; i + 1 < layers.size(); ++i) {
    y = at::gelu(y);
    if (layers[i].gain.defined())
      y = at::layer_norm(y, {y.size(1)}, layers[i].gain, layers[i].shift);
    y = at::addmm(layers[i + 1].bias, y, layers[i + 1].weight);
  }
  return y;
}

}  // namespace

Mlp::Mlp(const MlpShape& shape, TensorRng& rng, double last_scale) : shape_(shape) {
  parameters_ = (2 * rng.Uniform({shape.Layers().back().end()})) - 1;
  const std::vector<LayerViews> layers = ViewsOf(shape, parameters_);
  for (const LayerViews& layer : layers) {
    const double limit =
        std::sqrt(6.0 / static_cast<double>(layer.weight.size(0) + layer.weight.size(1)));
    layer.weight.mul_(&layer == &layers.back() ? limit * last_scale : limit);
    layer.bias.zero_();
    if (layer.gain.defined()) {
      layer.gain.fill_(1);
      layer.shift.zero_();
    }
  }
  parameters_.requires_grad_();
}

at::Tensor Mlp::operator()(const at::Tensor& x) const {
  return UsesKernels(x) ? FusedMlp(shape_, parameters_, x) : Plain(x);
}

at::Tensor Mlp::Plain(const at::Tensor& x) const {
  const std::vector<LayerViews> layers = ViewsOf(shape_, parameters_);
  return Continue(layers, at::addmm(layers[0].bias, x, layers[0].weight));
}

at::Tensor Mlp::WithEachOneHot(const at::Tensor& x) const {
  if (UsesKernels(x)) return FusedMlpWithEachOneHot(shape_, parameters_, x);
  const std::vector<LayerViews> layers = ViewsOf(shape_, parameters_.detach());
  const at::Tensor shared = at::addmm(layers[0].bias, x, layers[0].weight.slice(0, 0, x.size(1)));
  return Continue(layers,
                  (shared.unsqueeze(1) + layers[0].weight.slice(0, x.size(1))).flatten(0, 1));
}

at::Tensor Mlp::WithEach(const at::Tensor& x, const at::Tensor& y) const {
  return FusedMlpWithEach(shape_, parameters_, x, y.contiguous()).view({y.size(0), y.size(1), -1});
}

void Mlp::MoveTowards(const Mlp& other, double rate) {
  parameters_.detach().lerp_(other.parameters_.detach(), rate);
}

void Mlp::Name(const std::string& name, NamedTensors& tensors) const {
  for (int i = 0; const LayerViews& views : ViewsOf(shape_, parameters_.detach())) {
    const std::string prefix = absl::StrCat(name, ".", i++, ".");
    tensors[prefix + "weight"] = views.weight;
    tensors[prefix + "bias"] = views.bias;
    if (views.gain.defined()) {
      tensors[prefix + "gain"] = views.gain;
      tensors[prefix + "shift"] = views.shift;
    }
  }
}

std::vector<Mlp> Ensemble(int64_t count, const MlpShape& shape, TensorRng& rng, double last_scale) {
  std::vector<Mlp> networks;
  networks.reserve(count);
  for (int64_t i = 0; i < count; ++i) networks.emplace_back(shape, rng, last_scale);
  return networks;
}

std::vector<Mlp> Clones(const std::vector<Mlp>& networks) {
  return networks | std::views::transform(&Mlp::Clone) | std::ranges::to<std::vector>();
}

void MoveEachTowards(std::vector<Mlp>& followers, const std::vector<Mlp>& leaders, double rate) {
  for (size_t i = 0; i < followers.size(); ++i) followers[i].MoveTowards(leaders[i], rate);
}

std::vector<at::Tensor> WithParametersOf(std::vector<at::Tensor> parameters,
                                         const std::vector<std::vector<Mlp>>& groups) {
  for (const std::vector<Mlp>& group : groups) {
    for (const Mlp& network : group) parameters.push_back(network.parameters());
  }
  return parameters;
}

at::Tensor LowestOutput(const std::vector<Mlp>& networks, const at::Tensor& input) {
  at::Tensor lowest;
  for (const Mlp& network : networks) {
    const at::Tensor value = network.Frozen()(input).squeeze(1);
    lowest = lowest.defined() ? at::minimum(lowest, value) : value;
  }
  return lowest;
}

void NameEach(const std::string& name, const std::vector<Mlp>& networks, NamedTensors& tensors) {
  for (size_t i = 0; i < networks.size(); ++i) networks[i].Name(absl::StrCat(name, i), tensors);
}

}  // namespace empower
