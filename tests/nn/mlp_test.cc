#include "lib/nn/mlp.h"

#include "lib/nn/adam.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

TEST(MlpTest, WithEachMatchesOneRowForEachPair) {
  TensorRng rng(0);
  const Mlp mlp({.inputs = 7, .width = 24, .depth = 2, .outputs = 5}, rng);
  const at::Tensor x = rng.Normal({50, 4});
  const at::Tensor y = rng.Normal({50, 6, 3});
  const at::Tensor pairs = at::cat({x.repeat_interleave(6, 0), y.flatten(0, 1)}, 1);
  EXPECT_LT(RelativeError(mlp.WithEach(x, y), mlp.Plain(pairs).view({50, 6, 5})), 1e-4);
}

TEST(MlpTest, FusedKernelsMatchLibTorchInValueAndGradients) {
  TensorRng rng(0);
  for (const MlpShape& shape : std::vector<MlpShape>{{5, 37, 3, 4, true},
                                                     {5, 37, 3, 4, false},
                                                     {1, 128, 1, 1, true},
                                                     {90, 16, 4, 33, true}}) {
    for (const int64_t rows : {1, 7, 600}) {
      const Mlp mlp(shape, rng);
      mlp.parameters().detach().add_(rng.Normal(mlp.parameters().sizes()), 0.1);
      const at::Tensor x = (3 * rng.Normal({rows, shape.inputs})).requires_grad_();
      const at::Tensor weights = rng.Normal({rows, shape.outputs});
      const at::Tensor plain = mlp.Plain(x);
      EXPECT_LT(RelativeError(mlp(x), plain), 1e-4);
      EXPECT_LT(RelativeError(mlp.Frozen()(x.detach()), plain), 1e-4);
      for (const at::Tensor& leaf : {x, mlp.parameters()}) {
        EXPECT_LT(RelativeError(GradientOf((mlp(x) * weights).sum(), leaf),
                                GradientOf((plain * weights).sum(), leaf)),
                  1e-4);
      }
    }
  }
}

TEST(MlpTest, FusedGeluIsExactOverItsWholeRange) {
  TensorRng rng(0);
  const Mlp gelu({.inputs = 1, .width = 1, .depth = 1, .outputs = 1, .layer_norm = false}, rng);
  gelu.parameters().detach().copy_(at::tensor({1.0F, 0.0F, 1.0F, 0.0F}));
  const at::Tensor x =
      at::cat({at::linspace(-8, 8, 4001), at::tensor({-1e20F, 1e20F})}).unsqueeze(1);
  EXPECT_TRUE(at::allclose(gelu(x).to(at::kDouble), at::gelu(x.to(at::kDouble)), 1e-6, 1e-6));
}

TEST(MlpTest, NamedTensorsAreTheWholeNetwork) {
  TensorRng rng(0);
  const Mlp mlp({.inputs = 3, .width = 8, .depth = 2, .outputs = 2}, rng);
  mlp.parameters().detach().copy_(rng.Normal(mlp.parameters().sizes()));
  NamedTensors tensors;
  mlp.Name("net", tensors);
  const at::Tensor x = rng.Normal({5, 3});
  EXPECT_LT(RelativeError(mlp(x), ApplyByName(tensors, "net", x)), 1e-5);
}

TEST(MlpTest, AFrozenNetworkPassesGradientsToItsInputAlone) {
  TensorRng rng(0);
  const Mlp mlp({.inputs = 3, .width = 8, .depth = 2, .outputs = 2}, rng);
  const at::Tensor x = rng.Normal({5, 3}).requires_grad_();
  const at::Tensor expected = GradientOf(mlp.Plain(x).sum(), x);
  mlp.Frozen()(x).sum().backward();
  EXPECT_LT(RelativeError(x.grad(), expected), 1e-5);
  EXPECT_FALSE(mlp.parameters().grad().defined());
}

TEST(AdamTest, FollowsThePublishedRule) {
  TensorRng rng(0);
  const at::Tensor parameter = rng.Normal({50}).requires_grad_();
  at::Tensor expected = parameter.detach().clone();
  at::Tensor mean = at::zeros({50});
  at::Tensor square = at::zeros({50});
  Adam adam({parameter});
  for (int step = 1; step <= 10; ++step) {
    const at::Tensor gradient = rng.Normal({50});
    (parameter * gradient).sum().backward();
    adam.Step(0.01);
    mean = (0.9 * mean) + (0.1 * gradient);
    square = (0.999 * square) + (0.001 * gradient.square());
    expected -= 0.01 * (mean / (1 - std::pow(0.9, step))) /
                ((square / (1 - std::pow(0.999, step))).sqrt() + 1e-8);
  }
  EXPECT_LT(RelativeError(parameter, expected), 1e-6);
}

}  // namespace
}  // namespace empower
