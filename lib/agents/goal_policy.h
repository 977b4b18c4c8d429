#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/tensor_file.h"

namespace empower {

// All that is needed to rebuild a goal-reaching policy, and the task that it is for.
struct PolicySpec {
  std::string env;
  std::string task;
  int64_t observation_size = 0;
  int64_t action_size = 0;
  std::vector<int64_t> position_columns;
  std::vector<int64_t> goal_columns;  // They include the position columns.
  int64_t position_octaves = 0;
  int64_t width = 0;
  int64_t depth = 0;
};

inline constexpr FileFormat kPolicyFormat{.name = "empower-policy", .version = 1};

struct GoalNetwork;

// A finished snapshot of the learner's actor. Immutable, thread-safe and cheap to copy.
class GoalPolicy {
 public:
  static std::string Encode(const GoalNetwork& network);
  static absl::StatusOr<GoalPolicy> Decode(std::string_view bytes);

  // One action for each row of raw observations and goal observations: a draw if there is a seed,
  // else the mean action.
  Matrix Act(const Matrix& observations, const Matrix& goals,
             std::optional<uint64_t> seed = std::nullopt) const;

  const PolicySpec& spec() const;

 private:
  std::shared_ptr<const GoalNetwork> network_;
};

}  // namespace empower
