#pragma once

#include <cstdint>

#include "core/estimator/settings.h"
#include "lib/data/dataset.h"
#include "lib/envs/environment.h"

namespace empower {

// A walk with random actions in the square [−1, 1]², which each action moves by a tenth.
Dataset RandomWalks(int64_t episodes, int64_t rows, uint64_t seed);

// An estimator that trains in seconds.
EstimatorSettings SmallEstimator(int64_t updates);
// The same with the paper's model.
EstimatorSettings SmallGaussian(int64_t updates);

// An episode of `length` steps whose observation is the step count, and which succeeds at its end.
// Every `unstable_period`-th episode breaks down at step 3 instead.
class CountingTask final : public GoalTask {
 public:
  CountingTask(int length, int unstable_period) : length_(length), period_(unstable_period) {}

  void Reset(uint64_t /*seed*/) override {
    count_ = 0;
    ++episodes_;
  }
  StepResult Step(std::span<const float> /*action*/) override {
    const int count = static_cast<int>(++count_);
    if (count == 3 && episodes_ % period_ == 0) return {.unstable = true};
    return {.success = count == length_, .terminated = count == length_};
  }
  std::span<const float> observation() const override { return {&count_, 1}; }
  std::span<const float> goal() const override { return {&count_, 1}; }

 private:
  int length_;
  int period_;
  int episodes_ = 0;
  float count_ = 0;
};

}  // namespace empower
