#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "lib/base/status.h"

namespace empower {

// Calls `play(attempt)` until it returns an episode rather than nullopt, which stands for one in
// which the simulator became unstable. Those are counted in `dropped`.
template <typename Play>
absl::StatusOr<typename std::invoke_result_t<Play, int>::value_type> FirstStableEpisode(
    std::atomic<int64_t>& dropped, const Play& play) {
  constexpr int kMaxAttempts = 20;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt, ++dropped) {
    if (auto episode = play(attempt)) return *std::move(episode);
  }
  return absl::InternalError(
      absl::StrCat("the simulator was unstable in ", kMaxAttempts, " episodes in a row"));
}

}  // namespace empower
