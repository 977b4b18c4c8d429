#include "lib/envs/maze/expert_task.h"

#include "lib/envs/maze/simulation.h"
#include "lib/envs/maze/tours.h"

namespace empower {
namespace {

class AntExpertTask final : public Environment {
 public:
  void Reset(uint64_t seed) override {
    tour_ = DeriveSeed(seed, 0) % 5 == 0 ? explore_.get() : navigate_.get();
    tour_->Reset(seed);
  }

  StepResult Step(std::span<const float> action) override {
    const std::span<const float> wanted = tour_->command().last(2);
    const Point direction{.x = wanted[0], .y = wanted[1]};
    const Point before{.x = tour_->qpos()[0], .y = tour_->qpos()[1]};
    const StepResult result = tour_->Step(action);
    if (result.unstable) return result;

    const std::span<const double> qpos = tour_->qpos();
    const Point move = Point{.x = qpos[0], .y = qpos[1]} - before;
    const double advance = (move.x * direction.x) + (move.y * direction.y);
    const double upward = 1 - (2 * ((qpos[4] * qpos[4]) + (qpos[5] * qpos[5])));  // cos(tilt)
    const bool toppled = qpos[2] < 0.2 || qpos[2] > 1.0 || upward < 0.5;
    return {.reward = static_cast<float>(advance / MazeSimulation::kSecondsPerStep),
            .terminated = toppled,
            .truncated = result.truncated && !toppled};
  }

  std::span<const float> observation() const override { return tour_->command(); }

 private:
  std::unique_ptr<Tour> navigate_ = *NewMazeTour(Body::kAnt, Layouts().front(), "navigate");
  std::unique_ptr<Tour> explore_ = *NewMazeTour(Body::kAnt, Layouts().front(), "explore");
  Tour* tour_ = navigate_.get();
};

}  // namespace

std::unique_ptr<Environment> NewAntExpertTask() { return std::make_unique<AntExpertTask>(); }

}  // namespace empower
