#include "lib/agents/goal_policy.h"

#include <absl/strings/str_join.h>

#include "lib/agents/goal_network.h"
#include "tests/support/tensors.h"

namespace empower {
namespace {

TEST(GoalPolicyTest, ThePythonClientGivesTheSameActions) {
  const Scratch scratch;
  for (const int64_t skill_size : {0, 3}) {
    TensorRng rng(0);
    GoalNetwork network({.observation_size = 4,
                         .action_size = 2,
                         .position_columns = {3, 1, 0},
                         .goal_columns = {3, 1},
                         .position_octaves = 2,
                         .width = 16,
                         .depth = 2,
                         .skill_size = skill_size,
                         .skill_steps = skill_size},
                        rng);
    network.scaler.Standardise({.mean = {1, 2, 3, 4}, .deviation = {2, 1, 3, 1}}, {0}, 2);
    network.actor.parameters().detach().mul_(3);
    Must(WriteFile(scratch / "policy", GoalPolicy::Encode(network)));
    const GoalPolicy policy = Must(GoalPolicy::Decode(GoalPolicy::Encode(network)));
    PolicyInput input{.goals = {.columns = 4, .values = {4, 3, 2, 1}}};
    std::vector<float> actions;
    for (int step = 0; step < 5; ++step) {
      input.observations = {.columns = 4, .values = {static_cast<float>(step), 1, 0, 2}};
      input.steps = {step};
      Append(actions, policy.Act(input).values);
    }
    scratch.Python(
        absl::StrCat("from empower import Policy\npolicy = Policy('policy')\n",
                     "actions = [policy.act([t, 1, 0, 2], [4, 3, 2, 1], t) for t in range(5)]\n",
                     "np.testing.assert_allclose(np.ravel(actions), [", absl::StrJoin(actions, ","),
                     "], atol=1e-5)"));
  }
}

}  // namespace
}  // namespace empower
