#include "lib/nn/operations.h"

#include "lib/agents/squashed_gaussian.h"
#include "lib/nn/fourier_features.h"
#include "lib/nn/mlp.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

// Compares a kernel with the plain form, in value and in the gradients of `leaves`.
void ExpectSameAsPlain(const std::function<at::Tensor()>& operation,
                       const std::vector<at::Tensor>& leaves = {}) {
  const at::Tensor fused = operation();
  const WithoutKernels no_kernels;
  const at::Tensor plain = operation();
  EXPECT_LT(RelativeError(fused, plain), 1e-5);
  const at::Tensor weights = TensorRng(1).Normal(plain.sizes());
  for (const at::Tensor& leaf : leaves) {
    EXPECT_LT(RelativeError(GradientOf((fused * weights).sum(), leaf),
                            GradientOf((plain * weights).sum(), leaf)),
              1e-5);
  }
}

TEST(OperationsTest, RowKernelsMatchLibTorch) {
  TensorRng rng(0);
  for (const auto operation : {SumSoftplus, LogSumExp, SumExponentialLoss}) {
    for (const int64_t width : {1, 16, 83}) {
      for (const double scale : {0.3, 4.0, 200.0}) {
        const at::Tensor x = (scale * rng.Normal({width, 9})).requires_grad_();
        ExpectSameAsPlain([&] { return operation(x.t()); }, {x});
      }
    }
    const at::Tensor x = at::zeros({1, 40});
    x[0][7] = std::nanf("");
    EXPECT_TRUE(operation(x).isnan().item<bool>());
  }
}

TEST(OperationsTest, ProductsMatchLibTorchInEveryLayout) {
  TensorRng rng(0);
  for (const int64_t rows : {1, 7, 600}) {
    for (const int64_t size : {1, 34}) {
      const at::Tensor a = rng.Normal({rows, size}).requires_grad_();
      const at::Tensor b = rng.Normal({size, 5}).requires_grad_();
      ExpectSameAsPlain([&] { return InnerProducts(a, b.t()); }, {a, b});
      const at::Tensor c = rng.Normal({3, rows, size + 1}).slice(2, 1);
      const at::Tensor d = rng.Normal({3, 4, size});
      ExpectSameAsPlain([&] { return Products(c, d.mT()); });
      ExpectSameAsPlain([&] { return Products(d.mT(), d); });
    }
  }
}

TEST(OperationsTest, FourierFeaturesAndColumnsMatchLibTorch) {
  const at::Tensor x = 3 * TensorRng(0).Normal({20, 6});
  const std::vector<int64_t> columns = {4, 1, 2, 3, 0};
  EXPECT_TRUE(Columns(x, columns).equal(x.index_select(1, at::tensor(columns))));
  ExpectSameAsPlain([&] { return WithFourierFeatures(x.slice(1, 1), {3, 0}, 8); });
}

TEST(OperationsTest, ASharedFirstLayerGivesWhatOneHotsWould) {
  TensorRng rng(0);
  const Mlp mlp({.inputs = 4 + 50, .width = 24, .depth = 2, .outputs = 3}, rng);
  mlp.parameters().detach().add_(rng.Normal(mlp.parameters().sizes()), 0.1);
  const at::Tensor x = rng.Normal({7, 4});
  const at::Tensor inputs = at::cat({x.repeat_interleave(50, 0), at::eye(50).repeat({7, 1})}, 1);
  EXPECT_LT(RelativeError(mlp.WithEachOneHot(x), mlp.Plain(inputs)), 1e-5);
  ExpectSameAsPlain([&] { return mlp.WithEachOneHot(x); });
}

TEST(OperationsTest, TheFusedDrawMatchesLibTorch) {
  TensorRng rng(0);
  const at::Tensor head = (3 * rng.Normal({50, 6})).requires_grad_();  // Some are clipped.
  const at::Tensor noise = rng.Normal({50, 3});
  ExpectSameAsPlain([&] { return SquashedGaussian(head).Draw(noise).action; }, {head});
  ExpectSameAsPlain([&] { return SquashedGaussian(head).Draw(noise).log_density; }, {head});
}

}  // namespace
}  // namespace empower
