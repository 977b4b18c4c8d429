#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/status.h"

namespace empower {

// MuJoCo's own bound. A larger value would overflow in the learner each time it was drawn.
bool AreBounded(std::span<const float> values);

// The numbers are those of replay.proto and of its journal.
enum class Ending : uint8_t { kNone = 0, kTerminated = 1, kTruncated = 2, kDropped = 3 };

// n consecutive steps of an online episode: n actions and n + 1 observations. A chunk that only
// ends an episode may be empty.
struct Chunk {
  uint64_t episode_id = 0;
  int64_t offset = 0;
  std::vector<float> observations;
  std::vector<float> actions;
  Ending ending = Ending::kNone;
  std::vector<float> intents;  // None, or a row for each action.

  absl::Status Validate(int64_t observation_size, int64_t action_size) const;
};

}  // namespace empower
