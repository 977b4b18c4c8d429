#include <cmath>

#include "core/estimator/cells/future_cells.h"
#include "core/estimator/cells/future_heads.h"
#include "core/estimator/cells/offsets.h"
#include "core/estimator/cells/rebalancing.h"
#include "tests/support/tensors.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

constexpr int64_t kSkills = 5;
constexpr int64_t kRows = 12;
constexpr int64_t kMoves = 3;
constexpr int64_t kSize = 7;
constexpr int64_t kCells = 19;

SkillView RandomView(TensorRng& rng) {
  return {.heads = rng.Normal({kSkills, kSize, kCells}),
          .hidden = rng.Normal({kRows, kMoves, kSize}),
          .policy = rng.Normal({kRows, kSkills, kMoves}).relu(),
          .log_reach = rng.Normal({kRows, kCells})};
}

at::Tensor PlainFutures(const SkillView& view) {
  return (at::einsum("nkm,nmd,kdc->knc", {view.policy, view.hidden, view.heads}) + view.log_reach)
      .softmax(2);
}

TEST(FutureHeadsTest, FuturesMatchTheirFormula) {
  TensorRng rng(0);
  const SkillView view = RandomView(rng);
  EXPECT_LT(RelativeError(SkillFutures(view), PlainFutures(view)), 1e-4);
}

TEST(FutureHeadsTest, GradientsAreThoseOfTheCrossEntropyWithTracedTargets) {
  TensorRng rng(1);
  const SkillView next = RandomView(rng);
  const at::Tensor heads = rng.Normal({kSkills, kSize, kCells}).requires_grad_();
  const LoggedSteps steps{.stride = 4,
                          .hidden = rng.Normal({kRows, kSize}).requires_grad_(),
                          .log_reach = rng.Normal({kRows, kCells}),
                          .arrival = rng.Normal({kRows, kCells}).softmax(1),
                          .discount = 0.9 * (rng.Uniform({kRows}) > 0.2),
                          .trace = rng.Uniform({kRows, kSkills}),
                          .weight = rng.Uniform({kRows, kSkills})};
  const at::Tensor targets = PlainFutures(next).transpose(0, 1);  // [n, K, C]
  for (int64_t row = kRows - 1; row >= 0; --row) {
    if (row + steps.stride < kRows)
      targets[row].lerp_(targets[row + steps.stride], steps.trace[row].unsqueeze(1));
    targets[row].lerp_(steps.arrival[row], 1 - steps.discount[row]);
  }
  const at::Tensor logits =
      at::einsum("nd,kdc->nkc", {steps.hidden, heads}) + steps.log_reach.unsqueeze(1);
  const at::Tensor loss = -(steps.weight * (targets * logits.log_softmax(2)).sum(2)).sum();

  const FutureGradients gradients = TemporalDifferences(heads, steps, next);
  EXPECT_LT(RelativeError(gradients.of_heads, GradientOf(loss, heads)), 1e-4);
  EXPECT_LT(RelativeError(gradients.of_hidden, GradientOf(loss, steps.hidden)), 1e-4);
}

TEST(InformationTest, IsLnOfTheFuturesThatSkillsTellApart) {
  EXPECT_NEAR(Information(at::eye(4).repeat({3, 1}).unsqueeze(1)).item<double>(), std::log(4),
              1e-5);
  EXPECT_NEAR(Information(at::full({6, 1, 4}, 0.25)).item<double>(), 0, 1e-5);
}

TEST(ClusterTest, APlaceGetsItsCentreHoweverRarelyItIsVisited) {
  TensorRng rng(0);
  const at::Tensor places = at::tensor({0.0F, 1.0F, 5.0F}).unsqueeze(1);
  const auto [centres, variance] =
      Cluster(at::cat({places, at::zeros({1000, 1})}), /*count=*/8, rng);
  EXPECT_THAT(ToVector(centres), testing::UnorderedElementsAre(0, 1, 5));
  EXPECT_EQ(variance, 0);
}

// How often rebalancing lists each row.
at::Tensor Listings(const Dataset& data) {
  const TrainingLog log(data, {});
  CellLayout layout{.future_columns = {0}};
  TensorRng rng(0);
  const FutureCells cells = FutureCells::Fit(log, Scaler(2, at::kCPU), 4, layout, rng);
  return at::bincount(
      Rebalanced(log, cells, ActionCode(log, Moments::Of(data.actions))).training_rows);
}

TEST(RebalancingTest, APlaceIsDrawnByTheRootOfItsVisitsAndNoRowIsDropped) {
  const Dataset data = RandomWalks(1, 101, 0);
  View(data.observations).copy_((at::arange(101) < 10).unsqueeze(1));
  const at::Tensor listed = Listings(data);
  EXPECT_TRUE(listed.size(0) == 100 && listed.min().item<int64_t>() > 0);
  EXPECT_NEAR((listed.slice(0, 0, 10).sum() / listed.sum()).item<double>(), 0.25, 0.04);
}

TEST(RebalancingTest, AHabitGetsHalfOfItsPlacesDraws) {
  const Dataset data = RandomWalks(1, 101, 0);
  View(data.observations).zero_();
  View(data.actions).copy_((at::arange(101) < 5).unsqueeze(1));
  const at::Tensor listed = Listings(data);
  EXPECT_NEAR((listed.slice(0, 0, 5).sum() / listed.sum()).item<double>(), 0.5, 0.04);
}

TEST(RebalancingTest, ManyDiscreteActionsOfEqualUseHaveNoHabit) {
  const Dataset data = RandomWalks(1, 181, 0);
  View(data.observations).zero_();
  View(data.actions).copy_(at::arange(181).remainder(60).unsqueeze(1));
  const at::Tensor listed = Listings(data);
  EXPECT_EQ(listed.min().item<int64_t>(), listed.max().item<int64_t>());
}

TEST(OffsetsTest, OnlyColumnsThatMoveInStepForPartOfTheTimeHaveOne) {
  TensorRng rng(0);
  const at::Tensor places = rng.Normal({1000, 5});
  const at::Tensor carried = 0.3 - (0.75 * places.select(1, 1));
  places.select(1, 3).slice(0, 0, 400).copy_(carried.slice(0, 0, 400));
  places.select(1, 2).copy_(places.select(1, 0));  // These two never part.
  places.select(1, 4).slice(0, 300).zero_();       // This one mostly stands still.
  const Offsets offsets = Offsets::Find(places, rng);
  ASSERT_EQ(offsets.count(), 1);
  EXPECT_THAT(
      ToVector(offsets.lines / offsets.lines[3]),
      testing::Pointwise(testing::FloatNear(0.02F), {0.0F, 0.75F, 0.0F, 1.0F, 0.0F, -0.3F}));
}

}  // namespace
}  // namespace empower
