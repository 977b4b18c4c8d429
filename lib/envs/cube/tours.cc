#include "lib/envs/cube/tours.h"

#include <algorithm>
#include <vector>

#include "lib/envs/cube/episode.h"

namespace empower {
namespace {

// What a script wants of the gripper.
struct Grip {
  Pose pinch;
  double closure = 0;
};

// A tour of moves. A move that ends with the cube at its goal counts as a success.
class CubeTour : public Tour {
 public:
  explicit CubeTour(const CubeModels& models, std::optional<Pose> cube = {})
      : episode_(models, 1001), first_cube_(cube) {}

  void Reset(uint64_t seed) final {
    rng_ = Rng(seed);
    const Pose pinch = RandomPinch(rng_);
    episode_.Start(pinch, first_cube_.value_or(RandomCube(rng_)));
    NextMove();
    Steer();
  }

  StepResult Step(std::span<const float> action) final {
    StepResult result = episode_.Step(action);
    const bool over = IsOver(episode_.steps - began_at_);
    result.success = result.success && over;
    if (over) NextMove();
    Steer();
    return result;
  }

  std::span<const float> observation() const final { return episode_.observation; }
  std::span<const float> command() const final { return command_; }
  std::span<const double> qpos() const final { return episode_.simulation.qpos(); }
  std::span<const double> qvel() const final { return episode_.simulation.qvel(); }
  double action_noise() const final { return 0; }

 protected:
  using Action = std::array<double, kCubeActionScales.size()>;

  virtual void Begin() = 0;
  // Both take the steps since then.
  virtual bool IsOver(int64_t steps) const = 0;
  virtual Action Act(int64_t steps) = 0;

  // The action that asks for all of the way there, before it is clipped.
  Action Towards(Grip grip) const {
    const Pose now = simulation().pinch();
    Action action = {grip.pinch.x - now.x, grip.pinch.y - now.y, grip.pinch.z - now.z,
                     std::remainder(grip.pinch.yaw - now.yaw, 2 * std::numbers::pi),
                     grip.closure - simulation().closure()};
    for (size_t i = 0; i < action.size(); ++i) action[i] /= kCubeActionScales[i];
    return action;
  }

  const CubeSimulation& simulation() const { return episode_.simulation; }
  Pose goal() const { return episode_.goal; }

  Rng rng_{0};
  Pose rest_;  // Where the gripper goes after the move.

 private:
  void NextMove() {
    episode_.goal = RandomCube(rng_);
    rest_ = RandomPinch(rng_);
    began_at_ = episode_.steps;
    Begin();
  }

  void Steer() {
    command_.clear();
    for (const double value : Act(episode_.steps - began_at_))
      command_.push_back(static_cast<float>(std::clamp(value, -1.0, 1.0)));
  }

  CubeEpisode episode_;
  std::optional<Pose> first_cube_;
  int64_t began_at_ = 0;
  std::vector<float> command_;
};

class PlayTour final : public CubeTour {
 public:
  using CubeTour::CubeTour;

 private:
  void Begin() override {
    plan_ = {{.pinch = simulation().pinch()}};
    const Pose from = simulation().cube().SquaredTo(plan_[0].pinch.yaw);
    const Pose to = goal().SquaredTo(from.yaw);
    const Pose above_from = from.Raised(rng_.Uniform(0.1, 0.2));
    const Pose above_to = to.Raised(rng_.Uniform(0.1, 0.2));
    const Pose aloft{.x = ((from.x + to.x) / 2) + rng_.Uniform(-0.1, 0.1),
                     .y = ((from.y + to.y) / 2) + rng_.Uniform(-0.1, 0.1),
                     .z = rng_.Uniform(0.2, 0.4),
                     .yaw = (from.yaw + to.yaw) / 2};
    rest_.yaw = to.yaw + std::remainder(rest_.yaw - to.yaw, 2 * std::numbers::pi);
    Extend({above_from, 0}, 8);
    Extend({from, 0}, 12);
    for (const Pose pose : {from, above_from, aloft, above_to}) Extend({pose, 1}, 8);
    Extend({to, 1}, 12);
    for (const Pose pose : {to, above_to, rest_}) Extend({pose, 0}, 8);
    noise_ = {};
  }

  // Goes straight on to `end`, in about that many steps.
  void Extend(Grip end, int64_t about) {
    const Grip start = plan_.back();
    const int64_t steps = about + rng_.Below(5) - 2;
    for (int64_t step = 1; step <= steps; ++step) {
      const auto mix = [&](double a, double b) {
        return std::lerp(a, b, static_cast<double>(step) / static_cast<double>(steps));
      };
      plan_.push_back({{mix(start.pinch.x, end.pinch.x), mix(start.pinch.y, end.pinch.y),
                        mix(start.pinch.z, end.pinch.z), mix(start.pinch.yaw, end.pinch.yaw)},
                       mix(start.closure, end.closure)});
    }
  }

  bool IsOver(int64_t steps) const override { return steps >= std::ssize(plan_); }

  Action Act(int64_t steps) override {
    Action action = Towards(plan_.at(steps));
    for (size_t i = 0; i < action.size(); ++i)
      action[i] += noise_[i] = (0.3 * noise_[i]) + (0.08 * rng_.Normal());
    return action;
  }

  std::vector<Grip> plan_;  // By step.
  Action noise_{};
};

class NoisyTour final : public CubeTour {
 public:
  using CubeTour::CubeTour;

 private:
  static constexpr double kTravelHeight = 0.18;

  void Begin() override { noise_ = rng_.Uniform(0, 0.1); }

  bool IsPlaced() const { return Distance(simulation().cube(), goal()) <= 0.02; }

  bool IsOver(int64_t steps) const override {
    return steps >= 200 || (IsPlaced() && Distance(simulation().pinch(), rest_) <= 0.04);
  }

  // Rises before it travels, and comes down only above `end`.
  Pose Via(Pose end) const {
    const Pose pinch = simulation().pinch();
    if (FloorDistance(pinch, end) <= 0.04) return end;
    if (pinch.z < kTravelHeight / 2) return pinch.Raised(kTravelHeight);
    return {.x = end.x, .y = end.y, .z = std::max(end.z, kTravelHeight), .yaw = end.yaw};
  }

  Grip Wanted() const {
    const Pose pinch = simulation().pinch();
    const Pose cube = simulation().cube().SquaredTo(pinch.yaw);
    if (IsPlaced()) return {simulation().pad_force() > 0.1 ? pinch : Via(rest_), 0};
    if (Distance(pinch, cube) > 0.02) return {Via(cube), 0};
    return {simulation().pad_force() > 0.5 ? Via(goal().SquaredTo(pinch.yaw)) : cube, 1};
  }

  Action Act(int64_t /*steps*/) override {
    constexpr Action kNoiseScales = {1, 1, 1, 3, 10};
    const Grip wanted = Wanted();
    Action action = Towards(wanted);
    action.back() = (2 * wanted.closure) - 1;
    const double length = std::max(std::hypot(action[0], action[1], action[2]) / 2, 1.0);
    const bool random = rng_.Uniform() < 0.1;
    for (size_t i = 0; i < action.size(); ++i) {
      action[i] = random ? rng_.Uniform(-1, 1)
                         : std::clamp(i < 3 ? 2 * action[i] / length : action[i], -1.0, 1.0) +
                               (noise_ * kNoiseScales[i] * rng_.Normal());
    }
    return action;
  }

  double noise_ = 0;
};

}  // namespace

std::unique_ptr<Tour> NewPlayTour(const CubeModels& models, std::optional<Pose> cube) {
  return std::make_unique<PlayTour>(models, cube);
}

std::unique_ptr<Tour> NewNoisyTour(const CubeModels& models) {
  return std::make_unique<NoisyTour>(models);
}

}  // namespace empower
