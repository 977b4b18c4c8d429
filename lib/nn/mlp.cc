#include "lib/nn/mlp.h"

#include <ATen/ATen.h>

#include <cmath>

#include "lib/nn/fused_mlp.h"

namespace empower {
namespace {

struct LayerViews {
  LayerViews(const MlpShape::Layer& layer, const at::Tensor& flat)
      : weight(flat.slice(0, layer.weight, layer.bias()).view({layer.inputs, layer.outputs})),
        bias(flat.narrow(0, layer.bias(), layer.outputs)) {
    if (!layer.normalised) return;
    gain = flat.narrow(0, layer.gain(), layer.outputs);
    shift = flat.narrow(0, layer.shift(), layer.outputs);
  }

  at::Tensor weight;
  at::Tensor bias;
  at::Tensor gain;
  at::Tensor shift;
};

}  // namespace

Mlp::Mlp(const MlpShape& shape, TensorRng& rng, double last_scale) : shape_(shape) {
  const std::vector<MlpShape::Layer> layers = shape.Layers();
  parameters_ = (2 * rng.Uniform({layers.back().end()})) - 1;
  for (const MlpShape::Layer& layer : layers) {
    const LayerViews views(layer, parameters_);
    const double limit = std::sqrt(6.0 / static_cast<double>(layer.inputs + layer.outputs));
    views.weight.mul_(&layer == &layers.back() ? limit * last_scale : limit);
    views.bias.zero_();
    if (layer.normalised) {
      views.gain.fill_(1);
      views.shift.zero_();
    }
  }
  parameters_.requires_grad_();
}

at::Tensor Mlp::operator()(const at::Tensor& x) const {
  return x.is_cpu() && x.size(0) > 0 ? FusedMlp(shape_, parameters_, x) : Plain(x);
}

at::Tensor Mlp::Plain(const at::Tensor& x) const {
  at::Tensor y = x;
  for (int64_t i = 0; const MlpShape::Layer& layer : shape_.Layers()) {
    const LayerViews views(layer, parameters_);
    y = at::addmm(views.bias, y, views.weight);
    if (i++ < shape_.depth) y = at::gelu(y);
    if (layer.normalised) y = at::layer_norm(y, {layer.outputs}, views.gain, views.shift);
  }
  return y;
}

void Mlp::MoveTowards(const Mlp& other, double rate) {
  parameters_.detach().lerp_(other.parameters_.detach(), rate);
}

void Mlp::Name(const std::string& name, NamedTensors& tensors) const {
  for (int i = 0; const MlpShape::Layer& layer : shape_.Layers()) {
    const LayerViews views(layer, parameters_.detach());
    const std::string prefix = absl::StrCat(name, ".", i++, ".");
    tensors[prefix + "weight"] = views.weight;
    tensors[prefix + "bias"] = views.bias;
    if (layer.normalised) {
      tensors[prefix + "gain"] = views.gain;
      tensors[prefix + "shift"] = views.shift;
    }
  }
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
