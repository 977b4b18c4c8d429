#include "services/actor/sender.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(VisitsTest, EachStepCountsInTheCellWhereItBegan) {
  const WorldSpec world{.observation_size = 3,
                        .action_size = 1,
                        .position_columns = {1, 2},
                        .plan = {.cells = {{.box = {.low = {0, 0}, .high = {1, 1}}},
                                           {.box = {.low = {1, 0}, .high = {2, 1}}}}}};
  const Chunk chunk{.observations = {7, 1.5, 0.5, 7, 9, 9, 7, 0.5, 0.5, 7, 1.5, 0.5, 7, 0.5, 0.5},
                    .actions = {0, 0, 0, 0}};
  EXPECT_THAT(CountVisits(world, {chunk, {.ending = Ending::kDropped}}), ElementsAre(1, 2));
}

}  // namespace
}  // namespace empower
