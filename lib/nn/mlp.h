#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <vector>

#include "lib/nn/mlp_shape.h"
#include "lib/nn/tensors.h"

namespace empower {

// A multilayer perceptron whose parameters are one flat tensor. Like a tensor it is a handle:
// copies share parameters. Calls map [rows, inputs] to [rows, outputs] and are thread-safe.
class Mlp {
 public:
  // Glorot-uniform weights, those of the last layer times `last_scale`, on the device of `rng`.
  Mlp(const MlpShape& shape, TensorRng& rng, double last_scale = 1);

  at::Tensor operator()(const at::Tensor& x) const;
  // The same function in LibTorch's own operations: what runs off the CPU.
  at::Tensor Plain(const at::Tensor& x) const;

  // For a network whose inputs are [x, a one-hot]: its constant outputs for each row of x with each
  // one-hot, as [rows × choices, outputs]. x goes through the first layer only once.
  at::Tensor WithEachOneHot(const at::Tensor& x) const;

  // For a network on the CPU whose inputs are [x, y]: its constant outputs for each row of x with
  // each of that row's y [rows, choices, size], as [rows, choices, outputs].
  at::Tensor WithEach(const at::Tensor& x, const at::Tensor& y) const;

  // This network with its parameters held constant: gradients reach only the input.
  Mlp Frozen() const { return {shape_, parameters_.detach()}; }
  // An independent, constant copy.
  Mlp Clone() const { return {shape_, parameters_.detach().clone()}; }
  // Polyak averaging: this ← this + rate (other − this).
  void MoveTowards(const Mlp& other, double rate);

  const MlpShape& shape() const { return shape_; }
  const at::Tensor& parameters() const { return parameters_; }
  // Adds "<name>.<layer>.weight" [inputs, outputs], ".bias" and, with LayerNorm, ".gain", ".shift".
  void Name(const std::string& name, NamedTensors& tensors) const;

 private:
  Mlp(const MlpShape& shape, at::Tensor parameters)
      : shape_(shape), parameters_(std::move(parameters)) {}

  MlpShape shape_;
  at::Tensor parameters_;
};

// `count` networks of one shape.
std::vector<Mlp> Ensemble(int64_t count, const MlpShape& shape, TensorRng& rng,
                          double last_scale = 1);
std::vector<Mlp> Clones(const std::vector<Mlp>& networks);
// MoveTowards for each pair.
void MoveEachTowards(std::vector<Mlp>& followers, const std::vector<Mlp>& leaders, double rate);
// `parameters`, then those of each network of each group.
std::vector<at::Tensor> WithParametersOf(std::vector<at::Tensor> parameters,
                                         const std::vector<std::vector<Mlp>>& groups);

// The minimum over the networks of their one output, as [rows]. Gradients reach only `input`.
at::Tensor LowestOutput(const std::vector<Mlp>& networks, const at::Tensor& input);

// Names the networks "<name>0", "<name>1", and so on.
void NameEach(const std::string& name, const std::vector<Mlp>& networks, NamedTensors& tensors);

}  // namespace empower
