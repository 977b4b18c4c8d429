#include "core/estimator/cells/distilled.h"

#include <functional>
#include <utility>

#include "tests/support/tensors.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

struct Formula final : Estimate {
  explicit Formula(std::function<at::Tensor(const at::Tensor&)> of_x) : function(std::move(of_x)) {}
  at::Tensor Empowerment(const at::Tensor& states) const override {
    return function(states.select(1, 0));
  }
  at::Tensor SkillActions(const at::Tensor& states, const at::Tensor& /*skills*/) const override {
    return states;
  }
  void Name(NamedTensors& /*tensors*/) const override {}

  std::function<at::Tensor(const at::Tensor&)> function;
};

std::optional<Distilled> DistilledFrom(const Formula& formula) {
  const Dataset data = RandomWalks(100, 100, 0);
  const ModelInfo info{.settings = {.width = 64, .behaviour_updates = 500},
                       .observation_size = 2,
                       .layout = {.future_columns = {0, 1}}};
  const TrainingLog log(data, info);
  TensorRng rng(0);
  Progress progress("distil", Distilled::Updates(info.settings));
  return Distilled::Fit(formula, info, Moments::Of(data.observations),
                        {.log = log, .settings = info.settings, .rng = rng, .progress = progress});
}

TEST(DistilledTest, KeepsAPitAndItsEdge) {
  const Formula pit([](const at::Tensor& x) { return (2 + x) * (40 * (0.7 - x)).clamp(0, 1); });
  const std::optional<Distilled> distilled = DistilledFrom(pit);
  if (!distilled) FAIL();
  const at::Tensor x = at::tensor({-0.9F, 0.0F, 0.64F, 0.73F, 0.9F});
  const at::Tensor states = at::stack({x, at::zeros_like(x)}, 1);
  EXPECT_THAT(ToVector(distilled->Empowerment(states)),
              testing::Pointwise(testing::FloatNear(0.06F), ToVector(pit.Empowerment(states))));
}

TEST(DistilledTest, GivesUpOnWhatItCannotMatch) {
  EXPECT_FALSE(
      DistilledFrom(Formula([](const at::Tensor& x) { return 1 + (0.2 * (9999 * x).sin()); })));
}

}  // namespace
}  // namespace empower
