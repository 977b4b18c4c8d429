#include "core/estimator/gaussian/losses.h"

#include "core/estimator/gaussian/trainer.h"
#include "tests/support/empowerment.h"
#include "tests/support/tensors.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

// ℓ of a density and its target, as published.
at::Tensor Ell(const at::Tensor& prediction, const at::Tensor& target) {
  const at::Tensor x = target.log() - prediction.log();
  return at::where(x < 5, x.clamp_max(5).exp() - x,
                   (std::exp(5) - 5) + ((std::exp(5) - 1) * (x - 5)))
      .mean();
}

at::Tensor Density(const at::Tensor& phi, const at::Tensor& psi) {
  return (-(phi.unsqueeze(1) - psi.unsqueeze(0)).square().mean(2)).exp();
}

TEST(EstimatorLossTest, MeanMatchingLossIsExponentialAndThenLinear) {
  const at::Tensor log_prediction = at::linspace(-9, 4, 40, at::kDouble).requires_grad_();
  const at::Tensor log_target = at::zeros({40}, at::kDouble);
  const at::Tensor loss = MeanMatchingLoss(log_prediction, log_target);
  const at::Tensor expected = Ell(log_prediction.exp(), log_target.exp());
  EXPECT_LT(RelativeError(loss, expected), 1e-12);
  EXPECT_LT(RelativeError(GradientOf(loss, log_prediction), GradientOf(expected, log_prediction)),
            1e-12);
}

TEST(EstimatorLossTest, MeanMatchingLossIsFlatAtTheMeanOfTheTargets) {
  const at::Tensor log_prediction = at::tensor({3.0}).log().requires_grad_();
  const at::Tensor loss = MeanMatchingLoss(log_prediction, at::tensor({1.0, 2.0, 6.0}).log());
  EXPECT_NEAR(GradientOf(loss, log_prediction).item<double>(), 0, 1e-12);
}

TEST(EstimatorLossTest, ClosedFormGradientMatchesAutograd) {
  TensorRng rng(2);
  const at::Tensor u = (rng.Normal({6, 3}) + 2).requires_grad_();
  const at::Tensor expected =
      6 * GradientOf(MonteCarloEmpowerment(u, rng.Normal({6, 100'000, 3})), u);
  const at::Tensor skills = at::tensor({4L, 0L, 3L});
  const at::Tensor gradient =
      EmpowermentGradient(u.detach().unsqueeze(0), skills.unsqueeze(0), rng.Normal({1, 50'000, 3}));
  EXPECT_LT(RelativeError(gradient[0], expected.index_select(0, skills)), 0.02);
}

// A trainer some updates in, so that target and online networks differ, and without action noise.
class TrainerLossTest : public testing::Test {
 protected:
  static ModelInfo Info() {
    ModelInfo info{.settings = SmallGaussian(0),
                   .observation_size = 2,
                   .action_size = 2,
                   .position_columns = {1}};
    info.settings.cloning_weight = 0.05;
    info.settings.skill_spread = 0;
    info.settings.position_octaves = 0;
    return info;
  }

  TrainerLossTest() {
    TrainingThreads threads(1);
    for (int update = 0; update < 5; ++update) trainer_.Update(update, threads);
    draws_.at("target_noise").zero_();
    draws_["policy_skills"] = draws_.at("policy_skills").slice(0, 0, 4);
    draws_["policy_noise"] = at::zeros({32, 2});
    draws_["gradient_noise"] = rng_.Normal({4, 20'000, 8});
  }

  at::Tensor Apply(const std::string& name, at::TensorList inputs) const {
    return ApplyByName(tensors_, name, at::cat(inputs, 1));
  }

  Dataset data_ = RandomWalks(5, 20, 0);
  GaussianTrainer trainer_{Info(), data_, TensorRng(0)};
  NamedTensors tensors_ = trainer_.Tensors();
  TensorRng rng_{3};
  GaussianTrainer::Draws draws_ = trainer_.Draw(5);
  GaussianTrainer::Batch batch_ = trainer_.Sample(draws_);
};

TEST_F(TrainerLossTest, ValueLossMatchesAPlainReference) {
  const auto& [s, a, next] = static_cast<const Transitions&>(batch_);
  const at::Tensor z = at::one_hot(batch_.skills, 8).to(at::kFloat);
  const at::Tensor psi = Apply("training.psi", s.slice(1, 1));
  const at::Tensor target_psi = Apply("training.target_psi", s.slice(1, 1));
  const at::Tensor q = Density(Apply("training.phi_q", {s, z, a}), psi);
  const at::Tensor v = Density(Apply("phi_v", {s, z}), psi);
  const at::Tensor next_v = Density(Apply("training.target_phi_v", {next, z}), target_psi);
  const at::Tensor pi = Apply("policy", {s, z}).clamp(-1, 1);
  const at::Tensor target_q = Density(Apply("training.target_phi_q", {s, z, pi}), target_psi);
  const at::Tensor expected =
      Ell(q, 0.9 * next_v) + Ell(q.diagonal(), 0.1 + (0.9 * next_v.diagonal())) + Ell(v, target_q);
  EXPECT_LT(RelativeError(trainer_.ValueLoss(batch_, draws_), expected), 1e-5);
}

TEST_F(TrainerLossTest, PolicyLossMatchesAPlainReference) {
  const double sigma = std::sqrt(8.0 / 2);
  const at::Tensor z = at::eye(8);
  at::Tensor expected = at::zeros({});
  for (int64_t row = 0; row < 4; ++row) {
    const at::Tensor s = batch_.states[row].expand({8, 2});
    const at::Tensor u = (Apply("phi_v", {s, z}) / sigma).requires_grad_();
    const at::Tensor noise = rng_.Normal({1, 20'000, 8}).expand({8, -1, -1});
    const at::Tensor slope = GradientOf(MonteCarloEmpowerment(u, at::cat({noise, -noise}, 1)), u);
    const at::Tensor mean = Apply("policy", {s, z});
    const at::Tensor moved = Apply("training.phi_q", {s, z, mean.clamp(-1, 1)}) / sigma;
    const at::Tensor cloning = (mean - batch_.actions[row]).square().sum(1);
    expected += ((0.05 / 2 * cloning) - (slope * moved).sum(1)).mean() / 4;
  }
  EXPECT_NEAR(trainer_.PolicyLoss(batch_, draws_).loss.item<double>(), expected.item<double>(),
              1e-4);
}

TEST_F(TrainerLossTest, NoSampledPairSpansTwoEpisodes) {
  for (int draw = 0; draw < 20; ++draw) {
    const GaussianTrainer::Batch batch = trainer_.Sample(trainer_.Draw(draw));
    const at::Tensor move = (batch.next_states - batch.states) / tensors_.at("input.factor");
    EXPECT_LE((move.abs() - (batch.actions.abs() / 10)).max().item<float>(), 0.01);
  }
}

}  // namespace
}  // namespace empower
