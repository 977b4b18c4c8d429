#include "core/replay/chunk.h"

#include <algorithm>
#include <cmath>

namespace empower {

bool AreBounded(std::span<const float> values) {
  return std::ranges::all_of(values, [](float x) { return std::abs(x) <= 1e10F; });
}

absl::Status Chunk::Validate(int64_t observation_size, int64_t action_size) const {
  if (offset < 0) return Invalid("offset is ", offset);
  if (actions.empty() && observations.empty() && intents.empty() && ending != Ending::kNone)
    return absl::OkStatus();
  const int64_t steps = std::ssize(actions) / action_size;
  if (steps == 0 || std::ssize(actions) != steps * action_size) {
    return Invalid("actions has ", actions.size(), " values; expected rows of ", action_size);
  }
  if (std::ssize(observations) != (steps + 1) * observation_size) {
    return Invalid("observations has ", observations.size(), " values; ", steps, " steps need ",
                   steps + 1, " rows of ", observation_size);
  }
  if (!AreBounded(observations)) return Invalid("an observation is not finite, or is beyond ±1e10");
  if (std::ssize(intents) % steps != 0 || std::ssize(intents) / steps > 8192 ||
      !AreBounded(intents)) {
    return Invalid("intents must be ", steps, " rows of up to 8192 finite values");
  }
  if (!std::ranges::all_of(actions, [](float a) { return std::abs(a) <= 1; })) {
    return Invalid("an action is outside [-1, 1]");
  }
  return absl::OkStatus();
}

}  // namespace empower
