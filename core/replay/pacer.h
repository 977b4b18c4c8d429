#pragma once

#include <algorithm>
#include <cstdint>

namespace empower {

// Keeps actors and the learner in step. For each batch the learner names a window of received
// steps: the batch waits for its low end, and actors are held at its high end.
//
// Both can never wait at once. A waiting learner means steps < low <= high, where actors are
// admitted, and a request that is admitted is taken whole, however large.
//
// A batch also waits for the scores of episodes that ended before its low end, or an estimator that
// has stopped would leave the learner without a bonus, unnoticed.
class Pacer {
 public:
  void SetWindow(int64_t low, int64_t high) { ceiling_ = std::max(low, high); }
  void Receive(int64_t steps) { env_steps_ += steps; }
  // Says, after each change, whether an ended episode lacks its scores.
  void SetUnscored(bool any) {
    scored_until_ = any ? std::min(scored_until_, env_steps_) : INT64_MAX;
  }

  bool IsScoredUntil(int64_t steps) const { return steps <= scored_until_; }
  bool AdmitsActors() const { return env_steps_ < ceiling_; }
  int64_t env_steps() const { return env_steps_; }

 private:
  int64_t env_steps_ = 0;
  int64_t ceiling_ = 0;
  int64_t scored_until_ = INT64_MAX;
};

}  // namespace empower
