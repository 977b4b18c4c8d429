#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/base/matrix.h"
#include "lib/base/names.h"
#include "lib/base/status.h"
#include "lib/envs/environment.h"
#include "lib/envs/floor_plan.h"

namespace empower {

// Of a world in which the agent moves an object.
struct Handling {
  std::string agent;  // Such as "ant".
  std::string object;
  // The observation's columns for the place of each, x and y first.
  std::vector<int64_t> agent_columns;
  std::vector<int64_t> object_columns;
  double metres_per_unit = 1;
  // The edges, in metres, of the bands of distance between the two over which Ê is summarised.
  std::vector<double> bands;
};

inline constexpr const char* kWorldFilesKey = "the environment's files";

struct WorldSpec {
  std::string name;
  // Digests of the files that describe a user's world, by what they are.
  std::map<std::string, std::string> files = {{kWorldFilesKey, ""}};
  int64_t observation_size = 0;
  int64_t action_size = 0;
  // The observation's columns that say where things are, the plan's x and y first. They count as
  // "the future" for the estimator.
  std::vector<int64_t> position_columns;
  // Those of them that decide success. They are the learner's goal.
  std::vector<int64_t> goal_columns;
  FloorPlan plan;
  std::optional<Handling> handling;
  bool simulated = true;           // Or else only its user's program can step it.
  std::vector<std::string> kinds;  // Of data that it can record, the default first.
  int64_t task_steps = 1000;       // The limit on an episode of the paper's task.
  // Budgets that give a good result on a laptop.
  int64_t default_episodes = 0;
  int64_t default_env_steps = 0;

  Point PositionOf(std::span<const float> observation) const {
    return {.x = observation[position_columns[0]], .y = observation[position_columns[1]]};
  }
  // INVALID_ARGUMENT unless `source`, a dataset or model of these sizes, fits this world.
  absl::Status CheckSizes(std::string_view source, int64_t observations, int64_t actions) const;
  // The same unless nearly all of these states, of its width, are on its floor.
  absl::Status CheckOnFloor(std::string_view source, const Matrix& states) const;
  absl::Status CheckSimulated() const;
  // All of `files` in one.
  std::string Fingerprint() const;
};

// Everything that `--env NAME` stands for. Immutable and thread-safe.
class World {
 public:
  virtual ~World() = default;

  virtual const WorldSpec& spec() const = 0;

  // `task` is "paper", "ogbench" (any of its tasks, drawn at each reset) or "ogbench-N".
  virtual absl::StatusOr<std::unique_ptr<GoalTask>> NewTask(std::string_view task) const = 0;
  // `kind` names the behaviour, such as "navigate".
  virtual absl::StatusOr<std::unique_ptr<Tour>> NewTour(std::string_view kind) const = 0;
  // An endless episode whose position starts at the centre of `spec().plan.cells[cell]`.
  virtual absl::StatusOr<std::unique_ptr<Environment>> NewProbe(int64_t cell) const = 0;

  // The shipped policy that turns a tour's commands into actions, and the dense-reward task on
  // which it is trained. Empty and null where commands are already actions.
  virtual std::string_view expert_weights() const { return ""; }
  virtual std::unique_ptr<Environment> NewExpertTask() const { return nullptr; }
};

std::vector<std::string> WorldNames();
std::vector<std::string> TaskNames();

// Of OGBench's five tasks, those that "ogbench" or "ogbench-N" stands for.
template <typename Task>
absl::StatusOr<std::vector<Task>> ChooseTasks(const std::vector<Task>& all, std::string_view name) {
  std::vector<Task> chosen;
  for (int number = 1; const Task& task : all) {
    if (name == absl::StrCat("ogbench-", number++) || name == "ogbench") chosen.push_back(task);
  }
  if (chosen.empty()) return UnknownName("task", name, TaskNames());
  return chosen;
}

// `name` is one of WorldNames, or the path of a .yaml file that describes a world. The result lives
// as long as the process.
absl::StatusOr<const World*> FindWorld(std::string_view name);

}  // namespace empower
