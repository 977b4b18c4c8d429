#include "lib/nn/fused_mlp.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/sum.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <vector>

#include "lib/nn/kernels.h"

namespace empower {
namespace {

using kernels::Layout;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Rows go through all layers in blocks that stay in the second-level cache.
constexpr int64_t kBlockRows = 256;

// Every hidden layer's output and trace, kept from the forward pass for the backward pass.
class Tape {
 public:
  static at::Tensor Allocate(const MlpShape& shape, int64_t rows) {
    return at::empty({shape.depth, rows * ((3 * shape.width) + 1)});
  }
  Tape(const at::Tensor& memory, int64_t rows, int64_t width)
      : memory_(memory.data_ptr<float>()), stride_(memory.size(1)), rows_(rows), width_(width) {}

  float* Output(int64_t layer, int64_t row) const { return Part(layer, 0) + (row * width_); }
  kernels::Trace Trace(int64_t layer, int64_t row) const {
    return {.slope = Part(layer, 1) + (row * width_),
            .normalised = Part(layer, 2) + (row * width_),
            .inverse_deviation = Part(layer, 3) + row};
  }

 private:
  float* Part(int64_t layer, int64_t part) const {
    return memory_ + (layer * stride_) + (part * rows_ * width_);
  }

  float* memory_;
  int64_t stride_;
  int64_t rows_;
  int64_t width_;
};

template <typename Float>
kernels::Activation<Float> ActivationOf(const MlpShape::Layer& layer, Float* flat) {
  return {.bias = flat + layer.bias(),
          .gain = layer.normalised ? flat + layer.gain() : nullptr,
          .shift = layer.normalised ? flat + layer.shift() : nullptr};
}

// Without a tape, hidden layers take turns in two blocks of scratch memory.
at::Tensor Forward(const MlpShape& shape, const at::Tensor& parameters, const at::Tensor& x,
                   const Tape* tape) {
  const std::vector<MlpShape::Layer> layers = shape.Layers();
  const auto* flat = parameters.const_data_ptr<float>();
  const at::Tensor y = at::empty({x.size(0), shape.outputs});
  at::parallel_for(0, x.size(0), kBlockRows / 2, [&](int64_t begin, int64_t end) {
    const int64_t block_size = std::min(kBlockRows, end - begin) * shape.width;
    const at::Tensor scratch = at::empty({tape != nullptr ? 0 : 2 * block_size});
    for (int64_t row = begin; row < end; row += kBlockRows) {
      const int64_t rows = std::min(kBlockRows, end - row);
      const float* input = x.const_data_ptr<float>() + (row * shape.inputs);
      const auto dense = [&](const MlpShape::Layer& layer, float* output) {
        kernels::Multiply(input, Layout::kAsStored, flat + layer.weight, Layout::kAsStored, output,
                          rows, layer.inputs, layer.outputs);
        input = output;
      };
      for (int64_t i = 0; i < shape.depth; ++i) {
        float* hidden = tape != nullptr ? tape->Output(i, row)
                                        : scratch.data_ptr<float>() + ((i % 2) * block_size);
        dense(layers[i], hidden);
        kernels::Activate(hidden, rows, shape.width, ActivationOf(layers[i], flat),
                          tape != nullptr ? tape->Trace(i, row) : kernels::Trace{});
      }
      dense(layers.back(), y.data_ptr<float>() + (row * shape.outputs));
    }
  });
  return y.add_(parameters.detach().narrow(0, layers.back().bias(), shape.outputs));
}

// Returns the gradients of the parameters and of x, each only if wanted.
std::pair<at::Tensor, at::Tensor> Backward(const MlpShape& shape, const at::Tensor& parameters,
                                           const at::Tensor& x, const Tape& tape,
                                           at::Tensor gradient, bool of_parameters, bool of_x) {
  const std::vector<MlpShape::Layer> layers = shape.Layers();
  const int64_t rows = x.size(0);
  const auto* flat = parameters.const_data_ptr<float>();
  const at::Tensor sums = at::zeros_like(parameters);
  sums.narrow(0, layers.back().bias(), shape.outputs).copy_(at::sum(gradient, 0));

  for (int64_t i = shape.depth; i >= 0; --i) {
    const MlpShape::Layer& layer = layers[i];
    auto* above = gradient.data_ptr<float>();
    if (i < shape.depth) {
      kernels::ActivateBackward(above, rows, shape.width, ActivationOf(layer, flat).gain,
                                tape.Trace(i, 0), ActivationOf(layer, sums.data_ptr<float>()));
    }
    if (of_parameters) {
      kernels::Multiply(i == 0 ? x.const_data_ptr<float>() : tape.Output(i - 1, 0),
                        Layout::kTransposed, above, Layout::kAsStored,
                        sums.data_ptr<float>() + layer.weight, layer.inputs, rows, layer.outputs);
    }
    at::Tensor below;
    if (i > 0 || of_x) {
      below = at::empty({rows, layer.inputs});
      kernels::Multiply(above, Layout::kAsStored, flat + layer.weight, Layout::kTransposed,
                        below.data_ptr<float>(), rows, layer.outputs, layer.inputs);
    }
    gradient = below;
  }
  return {of_parameters ? sums : at::Tensor(), gradient};
}

// NOLINTBEGIN(readability-identifier-naming): LibTorch looks these methods up by name.
struct MlpFunction : torch::autograd::Function<MlpFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& parameters,
                            const at::Tensor& x, const MlpShape& shape) {
    const at::Tensor memory = Tape::Allocate(shape, x.size(0));
    context->save_for_backward({parameters, x, memory});
    context->saved_data["width"] = shape.width;
    context->saved_data["layer_norm"] = shape.layer_norm;
    const Tape tape(memory, x.size(0), shape.width);
    return Forward(shape, parameters, x, &tape);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[1];
    const at::Tensor& memory = saved[2];
    const MlpShape shape{.inputs = x.size(1),
                         .width = context->saved_data["width"].toInt(),
                         .depth = memory.size(0),
                         .outputs = gradients[0].size(1),
                         .layer_norm = context->saved_data["layer_norm"].toBool()};
    auto [of_parameters, of_x] = Backward(shape, saved[0], x, Tape(memory, x.size(0), shape.width),
                                          gradients[0].contiguous(), context->needs_input_grad(0),
                                          context->needs_input_grad(1));
    return {std::move(of_parameters), std::move(of_x), at::Tensor()};
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

at::Tensor FusedMlp(const MlpShape& shape, const at::Tensor& parameters, const at::Tensor& x) {
  TORCH_CHECK(x.dim() == 2 && x.size(1) == shape.inputs, "an MLP of ", shape.inputs,
              " inputs was given ", x.sizes());
  if (at::GradMode::is_enabled() && (parameters.requires_grad() || x.requires_grad())) {
    return MlpFunction::apply(parameters, x.contiguous(), shape);
  }
  return Forward(shape, parameters, x.contiguous(), nullptr);
}

}  // namespace empower
