#include "lib/nn/fused_mlp.h"

#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "lib/nn/kernels.h"
#include "lib/nn/runtime.h"

namespace empower {
namespace {

using kernels::Layout;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Rows go through all layers in blocks that stay in the second-level cache, and that idle threads
// can take over.
constexpr int64_t kBlockRows = 128;

int64_t BlocksOf(int64_t rows) { return (rows + kBlockRows - 1) / kBlockRows; }

// Calls work(first row, rows) for each block.
void ForEachBlock(int64_t rows, const std::function<void(int64_t, int64_t)>& work) {
  ShareOut(BlocksOf(rows), [&](int64_t block) {
    work(block * kBlockRows, std::min(kBlockRows, rows - (block * kBlockRows)));
  });
}

// Room for two blocks of hidden values, which layers use in turn. It is the calling thread's own.
float* Scratch(int64_t layer, int64_t width) {
  thread_local at::Tensor memory = at::empty({0});
  if (memory.numel() < 2 * kBlockRows * width) memory = at::empty({2 * kBlockRows * width});
  return memory.data_ptr<float>() + ((layer % 2) * kBlockRows * width);
}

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

// Gives the first layer's product for (first row, rows) in `z`.
using FirstProduct = std::function<void(int64_t, int64_t, float* z)>;

FirstProduct DenseProduct(const MlpShape& shape, const at::Tensor& parameters,
                          const at::Tensor& x) {
  return [&shape, weights = parameters.const_data_ptr<float>(), x](int64_t row, int64_t rows,
                                                                   float* z) {
    kernels::Multiply(x.const_data_ptr<float>() + (row * shape.inputs), weights, z, rows,
                      shape.inputs, shape.width);
  };
}

// The part of the first layer's product that comes from the first inputs, x.
at::Tensor SharedProduct(const MlpShape& shape, const at::Tensor& parameters, const at::Tensor& x) {
  const at::Tensor product = at::empty({x.size(0), shape.width});
  kernels::Multiply(x.contiguous().const_data_ptr<float>(), parameters.const_data_ptr<float>(),
                    product.data_ptr<float>(), x.size(0), x.size(1), shape.width);
  return product;
}

at::Tensor Forward(const MlpShape& shape, const at::Tensor& parameters, int64_t all_rows,
                   const FirstProduct& first_product, const Tape* tape) {
  const std::vector<MlpShape::Layer> layers = shape.Layers();
  const auto* flat = parameters.const_data_ptr<float>();
  const at::Tensor y = at::empty({all_rows, shape.outputs});
  ForEachBlock(all_rows, [&](int64_t row, int64_t rows) {
    const auto output_of = [&](int64_t i) {
      if (i == shape.depth) return y.data_ptr<float>() + (row * shape.outputs);
      return tape != nullptr ? tape->Output(i, row) : Scratch(i, shape.width);
    };
    first_product(row, rows, output_of(0));
    for (int64_t i = 0; i < shape.depth; ++i) {
      kernels::Activate(output_of(i), rows, shape.width, ActivationOf(layers[i], flat),
                        tape != nullptr ? tape->Trace(i, row) : kernels::Trace{});
      kernels::Multiply(output_of(i), flat + layers[i + 1].weight, output_of(i + 1), rows,
                        shape.width, layers[i + 1].outputs);
    }
    for (float* out = output_of(shape.depth); rows-- > 0; out += shape.outputs) {
      kernels::Add(out, flat + layers.back().bias(), out, shape.outputs);
    }
  });
  return y;
}

// What going back through the layers leaves, from which the parameters' gradients follow.
struct Deltas {
  at::Tensor of_products;   // [depth, rows, width], or undefined if they are not kept.
  at::Tensor of_x;          // [rows, inputs], or undefined.
  std::vector<float> sums;  // [blocks, depth, 3, width]: of each layer's bias, gain and shift.
};

Deltas PassBack(const MlpShape& shape, const float* flat, const Tape& tape, const at::Tensor& of_y,
                bool keep, bool to_x) {
  const std::vector<MlpShape::Layer> layers = shape.Layers();
  const int64_t all_rows = of_y.size(0);
  const int64_t width = shape.width;
  Deltas deltas{.of_products = keep ? at::empty({shape.depth, all_rows, width}) : at::Tensor(),
                .of_x = to_x ? at::empty({all_rows, shape.inputs}) : at::Tensor(),
                .sums = std::vector<float>(BlocksOf(all_rows) * shape.depth * 3 * width)};
  ForEachBlock(all_rows, [&](int64_t row, int64_t rows) {
    const float* above = of_y.const_data_ptr<float>() + (row * shape.outputs);
    const auto through = [&](const MlpShape::Layer& layer, float* below) {
      kernels::Multiply(above, Layout::kAsStored, flat + layer.weight, Layout::kTransposed, below,
                        rows, layer.outputs, layer.inputs);
      above = below;
    };
    for (int64_t i = shape.depth - 1; i >= 0; --i) {
      float* delta = keep ? deltas.of_products.data_ptr<float>() + (((i * all_rows) + row) * width)
                          : Scratch(i, width);
      float* sums = &deltas.sums[((row / kBlockRows * shape.depth) + i) * 3 * width];
      through(layers[i + 1], delta);
      kernels::ActivateBackward(delta, rows, width, ActivationOf(layers[i], flat).gain,
                                tape.Trace(i, row),
                                {.bias = sums, .gain = sums + width, .shift = sums + (2 * width)});
    }
    if (to_x) through(layers[0], deltas.of_x.data_ptr<float>() + (row * shape.inputs));
  });
  return deltas;
}

at::Tensor ParameterGradients(const MlpShape& shape, const at::Tensor& x, const Tape& tape,
                              const at::Tensor& of_y, const Deltas& deltas) {
  const std::vector<MlpShape::Layer> layers = shape.Layers();
  const int64_t rows = x.size(0);
  const at::Tensor gradients = at::empty({layers.back().end()});
  ShareOut(std::ssize(layers), [&](int64_t i) {
    const MlpShape::Layer& layer = layers[i];
    const bool last = i == shape.depth;
    const float* delta =
        last ? of_y.const_data_ptr<float>()
             : deltas.of_products.const_data_ptr<float>() + (i * rows * shape.width);
    kernels::Multiply(i == 0 ? x.const_data_ptr<float>() : tape.Output(i - 1, 0),
                      Layout::kTransposed, delta, Layout::kAsStored,
                      gradients.data_ptr<float>() + layer.weight, layer.inputs, rows,
                      layer.outputs);
    // The last bias sums over rows, and the other vectors over blocks.
    float* sums = gradients.data_ptr<float>() + layer.bias();
    const int64_t size = layer.end() - layer.bias();
    std::fill_n(sums, size, 0);
    for (int64_t part = 0; part < (last ? rows : BlocksOf(rows)); ++part) {
      kernels::Add(
          sums,
          last ? delta + (part * size) : &deltas.sums[((part * shape.depth) + i) * 3 * shape.width],
          sums, size);
    }
  });
  return gradients;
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
    return Forward(shape, parameters, x.size(0), DenseProduct(shape, parameters, x), &tape);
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
    const Tape tape(memory, x.size(0), shape.width);
    const at::Tensor of_y = gradients[0].contiguous();
    const bool learns = context->needs_input_grad(0);
    const Deltas deltas = PassBack(shape, saved[0].const_data_ptr<float>(), tape, of_y, learns,
                                   context->needs_input_grad(1));
    return {learns ? ParameterGradients(shape, x, tape, of_y, deltas) : at::Tensor(), deltas.of_x,
            at::Tensor()};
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
  return Forward(shape, parameters, x.size(0), DenseProduct(shape, parameters, x.contiguous()),
                 nullptr);
}

at::Tensor FusedMlpWithEachOneHot(const MlpShape& shape, const at::Tensor& parameters,
                                  const at::Tensor& x) {
  const int64_t width = shape.width;
  const int64_t choices = shape.inputs - x.size(1);
  const auto* weights = parameters.const_data_ptr<float>();
  const at::Tensor shared = SharedProduct(shape, parameters, x);
  const auto first_product = [&](int64_t first, int64_t rows, float* z) {
    for (int64_t row = first; row < first + rows; ++row, z += width) {
      kernels::Add(shared.const_data_ptr<float>() + (row / choices * width),
                   weights + ((x.size(1) + (row % choices)) * width), z, width);
    }
  };
  return Forward(shape, parameters, x.size(0) * choices, first_product, nullptr);
}

at::Tensor FusedMlpWithEach(const MlpShape& shape, const at::Tensor& parameters,
                            const at::Tensor& x, const at::Tensor& y) {
  const int64_t width = shape.width;
  const int64_t choices = y.size(1);
  const int64_t size = y.size(2);
  TORCH_CHECK(x.size(1) + size == shape.inputs && x.size(0) == y.size(0), "an MLP of ",
              shape.inputs, " inputs was given ", x.sizes(), " and ", y.sizes());
  const at::Tensor shared = SharedProduct(shape, parameters, x);
  const auto first_product = [&](int64_t first, int64_t rows, float* z) {
    kernels::Multiply(y.const_data_ptr<float>() + (first * size),
                      parameters.const_data_ptr<float>() + (x.size(1) * width), z, rows, size,
                      width);
    const auto* parts = shared.const_data_ptr<float>();
    for (int64_t row = first; row < first + rows; ++row, z += width)
      kernels::Add(z, parts + (row / choices * width), z, width);
  };
  return Forward(shape, parameters, x.size(0) * choices, first_product, nullptr);
}

}  // namespace empower
