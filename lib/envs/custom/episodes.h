#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "lib/base/random.h"
#include "lib/envs/custom/description.h"
#include "lib/envs/environment.h"
#include "lib/envs/physics.h"

// Episodes in a user's MuJoCo model. An observation is qpos and then qvel, and an action spans each
// actuator's control range. The model and the description must outlive them.
namespace empower {

// `Interface` is Environment or one of its kinds.
template <typename Interface>
class CustomEpisode : public Interface {
 public:
  CustomEpisode(const mjModel& model, const Description& world, int64_t step_limit,
                std::optional<Point> start = {})
      : model_(model),
        world_(world),
        data_(NewData(model)),
        step_limit_(step_limit),
        start_(start) {}

  void Reset(uint64_t seed) override {
    rng_ = Rng(seed);
    mj_resetData(&model_, data_.get());
    if (model_.nkey > 0) mj_resetDataKeyframe(&model_, data_.get(), 0);
    for (int i = 0; i < model_.nq; ++i) data_->qpos[i] += world_.start_noise * rng_.Uniform(-1, 1);
    if (start_.has_value()) {
      data_->qpos[world_.positions[0]] = start_->x;
      data_->qpos[world_.positions[1]] = start_->y;
    }
    steps_ = 0;
    Observe();
  }

  StepResult Step(std::span<const float> action) override {
    for (size_t i = 0; i < action.size(); ++i) {
      data_->ctrl[i] = std::lerp(model_.actuator_ctrlrange[2 * i],
                                 model_.actuator_ctrlrange[(2 * i) + 1], (action[i] + 1) / 2.0);
    }
    for (int64_t i = 0; i < world_.physics_steps; ++i) mj_step(&model_, data_.get());
    if (!IsStable(model_, *data_)) return {.unstable = true};
    Observe();
    return {.truncated = ++steps_ >= step_limit_};
  }

  std::span<const float> observation() const final { return observation_; }

 protected:
  const mjModel& model_;
  const Description& world_;
  DataPtr data_;
  Rng rng_{0};
  std::vector<float> observation_;

 private:
  void Observe() {
    observation_.assign(data_->qpos, data_->qpos + model_.nq);
    observation_.insert(observation_.end(), data_->qvel, data_->qvel + model_.nv);
  }

  int64_t step_limit_;
  int64_t steps_ = 0;
  std::optional<Point> start_;
};

class CustomTask final : public CustomEpisode<GoalTask> {
 public:
  using CustomEpisode::CustomEpisode;

  void Reset(uint64_t seed) override {
    CustomEpisode::Reset(seed);
    const Box box = world_.bounds;
    const std::vector<double> place =
        world_.goals.empty()
            ? std::vector{rng_.Uniform(box.low.x, box.high.x), rng_.Uniform(box.low.y, box.high.y)}
            : rng_.Pick(world_.goals);
    goal_ = observation_;
    for (size_t i = 0; i < place.size(); ++i) goal_[world_.goal[i]] = static_cast<float>(place[i]);
  }

  StepResult Step(std::span<const float> action) override {
    StepResult result = CustomEpisode::Step(action);
    double distance = 0;
    for (const int64_t column : world_.goal)
      distance = std::hypot(distance, observation_[column] - goal_[column]);
    result.success = !result.unstable && distance <= world_.goal_radius;
    result.reward = result.success ? 1 : 0;
    return result.EndingOnSuccess();
  }

  std::span<const float> goal() const override { return goal_; }

 private:
  std::vector<float> goal_;
};

// Holds one random action after another, with noise.
class RandomTour final : public CustomEpisode<Tour> {
 public:
  using CustomEpisode::CustomEpisode;

  void Reset(uint64_t seed) override {
    CustomEpisode::Reset(seed);
    Draw();
  }

  StepResult Step(std::span<const float> action) override {
    if (rng_.Uniform() < 0.1) Draw();
    return CustomEpisode::Step(action);
  }

  std::span<const float> command() const override { return command_; }
  double action_noise() const override { return 0.3; }
  std::span<const double> qpos() const override { return {data_->qpos, data_->qpos + model_.nq}; }
  std::span<const double> qvel() const override { return {data_->qvel, data_->qvel + model_.nv}; }

 private:
  void Draw() {
    command_.resize(model_.nu);
    for (float& value : command_) value = static_cast<float>(rng_.Uniform(-1, 1));
  }

  std::vector<float> command_;
};

}  // namespace empower
