#include <set>

#include "core/run/actor.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(SkillDetoursTest, AShareOfTheSegmentsEachFollowOneSkill) {
  // Skill z's action is (z + 1) / 10, and the policy's is 0.
  const auto act = [](const Matrix&, const std::vector<int64_t>& skills) {
    std::vector<float> actions(skills.begin(), skills.end());
    for (float& action : actions) action = (action + 1) / 10;
    return Matrix{.values = actions};
  };
  const SkillDetours detours{
      .settings = {.skill_share = 0.25, .skill_steps = 5}, .skills = 3, .act = act};
  std::set<float> seen;
  int on_detour = 0;
  for (int64_t first = 0; first < 10'000; first += 5) {
    const Matrix zeros{.values = {0, 0}};
    const Matrix actions = Must(detours.Apply(
        {.observations = zeros, .seeds = {7, 7}, .steps = {first, first + 4}}, zeros));
    ASSERT_EQ(actions.values[0], actions.values[1]);
    seen.insert(actions.values[0]);
    on_detour += actions.values[0] > 0 ? 1 : 0;
  }
  EXPECT_NEAR(on_detour, 500, 60);
  EXPECT_THAT(seen, ElementsAre(0, 0.1F, 0.2F, 0.3F));
}

}  // namespace
}  // namespace empower
