#include "core/estimator/gaussian/readout.h"

#include "lib/nn/operations.h"
#include "tests/support/empowerment.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

double Read(const at::Tensor& u, int64_t pairs = 64) {
  return Readout(u.size(0), u.size(1), pairs)(u.unsqueeze(0)).item<double>();
}

double BruteForce(const at::Tensor& u, TensorRng& rng) {
  return MonteCarloEmpowerment(u, rng.Normal({u.size(0), 40'000 / u.size(0), u.size(1)}))
      .item<double>();
}

TEST(ReadoutTest, MatchesBruteForceMonteCarlo) {
  TensorRng rng(1);
  // The second shape has more dimensions than skills, and so is reduced first.
  for (const auto& [skills, size] : {std::pair<int64_t, int64_t>(20, 12), {10, 40}}) {
    for (const double spread : {0.5, 1.5, 3.0}) {
      const at::Tensor u = 7 + (rng.Normal({skills, size}) * spread / std::sqrt(size));
      const double expected = BruteForce(u, rng);
      EXPECT_NEAR(Read(u, 4096), expected, 0.02) << skills << " skills, spread " << spread;
      EXPECT_NEAR(Read(u), expected, 0.07) << skills << " skills, spread " << spread;
    }
  }
}

TEST(ReadoutTest, IdenticalSkillsGiveZero) {
  TensorRng rng(1);
  for (const int64_t size : {32, 256}) {
    EXPECT_NEAR(Read(rng.Normal({1, size}).expand({50, size})), 0, 1e-4);
  }
}

TEST(ReadoutTest, DistantSkillsGiveLogKWithoutOverflow) {
  TensorRng rng(1);
  for (const int64_t size : {32, 256}) {
    for (const double spread : {3.0, 100.0, 1e4}) {
      EXPECT_NEAR(Read(rng.Normal({50, size}) * spread), std::log(50), 1e-3) << spread;
    }
  }
}

TEST(ReadoutTest, TwoDistantClustersGiveOneBitMoreThanEach) {
  TensorRng rng(1);
  const at::Tensor cluster = rng.Normal({6, 4}) / 2;
  EXPECT_NEAR(Read(at::cat({cluster, cluster + 300})), Read(cluster) + std::log(2), 1e-3);
}

TEST(ReadoutTest, AStateGetsTheSameValueInAnyBatch) {
  TensorRng rng(1);
  const Readout readout(50, 32, 64);
  const at::Tensor u = rng.Normal({9, 50, 32}) / 3;
  u[4].mul_(100);
  const at::Tensor together = readout(u);
  for (int64_t i = 0; i < 9; ++i) {
    EXPECT_NEAR(readout(u.narrow(0, i, 1)).item<float>(), together[i].item<float>(), 1e-5);
  }
}

TEST(ReadoutTest, TheKernelAgreesWithBothPlainForms) {
  TensorRng rng(1);
  for (const int64_t size : {7, 32, 256}) {
    const Readout readout(50, size, 64);
    const at::Tensor u = rng.Normal({6, 50, size}) / std::sqrt(size) *
                         at::tensor({0.1F, 1.0F, 2.0F, 5.0F, 9.0F, 90.0F}).view({6, 1, 1});
    u[0][3][1] = std::nanf("");
    const at::Tensor fused = readout(u);
    const WithoutKernels no_kernels;
    EXPECT_TRUE(fused[0].isnan().item<bool>());
    EXPECT_TRUE(at::allclose(fused, readout(u), 0, 2e-5, /*equal_nan=*/true)) << fused;
    EXPECT_TRUE(at::allclose(fused, readout.InStep(u), 0, 2e-5, /*equal_nan=*/true)) << fused;
  }
}

}  // namespace
}  // namespace empower
