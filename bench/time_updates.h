#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>

namespace empower {

// A GPU is not waited for at each update, so `finish` is called within the last one's time.
inline void TimeUpdates(benchmark::State& state, const std::function<void(int64_t)>& update,
                        const std::function<void()>& finish) {
  constexpr int64_t kWarmUps = 5;
  for (int64_t number = 0; number < kWarmUps; ++number) update(number);
  finish();
  for (int64_t done = 1; state.KeepRunning(); ++done) {
    update(kWarmUps + done);
    if (done == state.max_iterations) finish();
  }
}

}  // namespace empower
