#include "lib/agents/gaussian.h"
#include "lib/nn/gru.h"
#include "lib/nn/running_moments.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

TEST(GruTest, MatchesLibTorchsBidirectionalLayer) {
  TensorRng rng(0);
  const BidirectionalGru gru(3, 5, rng);
  std::vector<at::Tensor> weights =
      gru.parameters().split_with_sizes({45, 75, 15, 15, 45, 75, 15, 15});
  for (const int i : {0, 1, 4, 5}) weights[i] = weights[i].view({15, -1});
  const at::Tensor sequence = rng.Normal({7, 4, 3});
  const at::Tensor expected = std::get<0>(
      at::gru(sequence, at::zeros({2, 7, 5}), weights, /*has_biases=*/true, /*num_layers=*/1,
              /*dropout=*/0, /*train=*/false, /*bidirectional=*/true, /*batch_first=*/true));
  EXPECT_LT(RelativeError(gru(sequence), expected.view({7, 4, 2, 5}).transpose(1, 2).flatten(1)),
            1e-5);
}

TEST(RunningMomentsTest, MatchesTheMomentsOfAllCountedRows) {
  TensorRng rng(0);
  const at::Tensor batches = rng.Normal({6, 10, 2}) + at::arange(6).view({6, 1, 1});
  RunningMoments moments(2, 100, at::kCPU);
  for (const at::Tensor& batch : batches.unbind()) {
    moments.Add(batch * 100, at::zeros({}));
    moments.Add(batch, at::ones({}));
  }
  const at::Tensor rows = batches.flatten(0, 1);
  EXPECT_LT(RelativeError(moments.mean(), rows.mean(0, true)), 1e-5);
  EXPECT_LT(RelativeError(moments.deviation(), rows.std(0, /*unbiased=*/false, /*keepdim=*/true)),
            1e-5);
}

TEST(GaussianTest, TheDivergenceIsTheMeanDifferenceInSurprise) {
  const Gaussian p(at::tensor({0.5F, -1.0F, -0.3F, 0.4F}).view({1, 4}));
  const Gaussian q(at::tensor({0.0F, 1.0F, 0.2F, -0.1F}).view({1, 4}));
  const at::Tensor x = p.Draw(TensorRng(0).Normal({200'000, 2}));
  EXPECT_LT(RelativeError(p.DivergenceFrom(q)[0], (q.Surprise(x) - p.Surprise(x)).mean()), 0.01);
  EXPECT_NEAR(p.Surprise(x).mean().item<double>(), 1 - 0.3 + 0.4, 0.01);
}

}  // namespace
}  // namespace empower
