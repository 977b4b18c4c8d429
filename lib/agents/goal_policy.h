#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/policy_input.h"
#include "lib/data/tensor_file.h"

namespace empower {

// All that is needed to rebuild a goal-reaching policy, and the task that it is for.
struct PolicySpec {
  std::string env;
  std::string task;
  int64_t observation_size = 0;
  int64_t action_size = 0;
  std::vector<int64_t> position_columns;
  std::vector<int64_t> goal_columns;
  int64_t position_octaves = 0;
  int64_t width = 0;
  int64_t depth = 0;
  // Of a policy that picks a skill every few steps, which a decoder turns into actions. Else 0.
  int64_t skill_size = 0;
  int64_t skill_steps = 0;
  bool skills_from_prior = false;  // In place of the actor's.

  int64_t task_steps = 0;  // The limit on an episode, for actors that have no world of their own.

  // Where the positions are among a goal's columns.
  std::vector<int64_t> GoalPositions() const;
  // The intent of a policy with skills is its goal's columns, then its skill.
  int64_t intent_size() const { return skill_size > 0 ? std::ssize(goal_columns) + skill_size : 0; }
};

inline constexpr FileFormat kPolicyFormat{.name = "empower-policy", .version = 2};

struct GoalNetwork;

// A finished snapshot of the learner's actor. Immutable, thread-safe and cheap to copy.
class GoalPolicy {
 public:
  static std::string Encode(const GoalNetwork& network);
  static absl::StatusOr<GoalPolicy> Decode(std::string_view bytes);

  // One action for each row: a draw if there is a seed, else the mean action.
  Matrix Act(PolicyInput& input, std::optional<uint64_t> seed = std::nullopt) const;

  const PolicySpec& spec() const;

 private:
  std::shared_ptr<const GoalNetwork> network_;
};

}  // namespace empower
