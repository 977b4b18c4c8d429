// Compares every maze with fixtures/ogbench.json, which the real OGBench produced.

#include <algorithm>
#include <cmath>

#include "lib/base/json.h"
#include "lib/envs/maze/simulation.h"
#include "lib/envs/world.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

using Values = std::vector<double>;

const Layout& LayoutOf(std::string_view env) {
  return *std::ranges::find(Layouts(), env.substr(env.find('-') + 1), &Layout::name);
}

std::vector<std::string> MazeNames() {
  std::vector<std::string> names = WorldNames();
  std::erase_if(names, [](const std::string& name) { return !name.contains("maze-"); });
  return names;
}

Json Recorded() { return Must(ReadJson(fs::path(EMPOWER_FIXTURES) / "ogbench.json")); }

TEST(OgbenchTest, StepsAgreeToOnePartInABillion) {
  const Json recorded = Recorded();
  for (const std::string& env : MazeNames()) {
    MazeSimulation simulation(env.starts_with("ant") ? Body::kAnt : Body::kPoint, LayoutOf(env));
    ASSERT_FALSE(recorded.at(env).at("steps").at("wall").empty());
    for (const auto& [kind, steps] : recorded.at(env).at("steps").items()) {
      for (const Json& step : steps) {
        simulation.SetState(step.at("qpos").get<Values>(), step.at("qvel").get<Values>());
        ASSERT_TRUE(simulation.Step(step.at("action").get<Values>()));
        Values state(simulation.qpos().begin(), simulation.qpos().end());
        state.append_range(simulation.qvel());
        state.resize(simulation.Observe().size());
        EXPECT_THAT(state,
                    testing::Pointwise(testing::DoubleNear(1e-9), step.at("next").get<Values>()))
            << env << ", " << kind;
      }
    }
  }
}

TEST(OgbenchTest, WallsAgree) {
  const Json recorded = Recorded();
  for (const std::string& env : MazeNames()) {
    const Layout& layout = LayoutOf(env);
    std::vector<std::vector<int>> walls(layout.grid.size(),
                                        std::vector<int>(layout.grid[0].size()));
    for (const Cell cell : layout.CellsMarked("#")) walls[cell.row][cell.column] = 1;
    EXPECT_EQ(Json(walls), recorded.at(env).at("walls")) << env;
  }
}

TEST(OgbenchTest, TasksStartAndEndWithinTheNoiseOfTheirCells) {
  const Json recorded = Recorded();
  for (const std::string& env : MazeNames()) {
    for (int number = 1; number <= 5; ++number) {
      const auto task = Must(Must(FindWorld(env))->NewTask(absl::StrCat("ogbench-", number)));
      task->Reset(number);
      const Json& ends = recorded.at(env).at("tasks").at(number - 1);
      const auto near = testing::DoubleNear(1);
      EXPECT_THAT(task->observation().first(2), testing::Pointwise(near, ends[0].get<Values>()));
      EXPECT_THAT(task->goal().first(2), testing::Pointwise(near, ends[1].get<Values>()));
      EXPECT_NE(task->goal()[0], ends[1][0].get<float>());
    }
  }
}

}  // namespace
}  // namespace empower
