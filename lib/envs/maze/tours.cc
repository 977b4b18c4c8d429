#include "lib/envs/maze/tours.h"

#include <cmath>
#include <map>
#include <numbers>
#include <vector>

#include "lib/base/names.h"
#include "lib/envs/maze/episode.h"

namespace empower {
namespace {

enum class Script : unsigned char { kNavigate, kStitch, kExplore };

class MazeTour final : public Tour {
 public:
  // An episode has one more row than `transitions`, and each row takes a step.
  MazeTour(Body body, const Layout& layout, Script script, int64_t transitions)
      : episode_(body, layout, transitions + 1), layout_(layout), script_(script) {}

  void Reset(uint64_t seed) override {
    episode_.rng = Rng(seed);
    const Cell start = episode_.rng.Pick(layout_.FreeCells());
    episode_.Start(episode_.Near(start.centre()));
    if (script_ == Script::kNavigate) AimAt(NavigateGoal());
    if (script_ == Script::kStitch) AimAt(StitchGoal(start));
    Steer();
  }

  StepResult Step(std::span<const float> action) override {
    const StepResult result = episode_.Step(action);
    if (result.success && script_ == Script::kNavigate) AimAt(NavigateGoal());
    if (result.success && script_ == Script::kStitch) episode_.goal.reset();  // Count it once.
    Steer();
    return result;
  }

  std::span<const float> observation() const override { return episode_.observation; }
  std::span<const float> command() const override { return command_; }
  std::span<const double> qpos() const override { return episode_.simulation.qpos(); }
  std::span<const double> qvel() const override { return episode_.simulation.qvel(); }

  double action_noise() const override {
    if (script_ == Script::kExplore) return 1.0;
    return episode_.simulation.body() == Body::kAnt ? 0.2 : 0.5;
  }

 private:
  Cell NavigateGoal() {
    std::vector<Cell> cells = layout_.FreeCells();
    std::erase_if(cells, [&](Cell cell) { return layout_.IsCorridor(cell); });
    return episode_.rng.Pick(cells);
  }

  Cell StitchGoal(Cell start) {
    std::vector<Cell> cells;
    for (const auto& [cell, distance] : layout_.Distances(start)) {
      if (distance == 4) cells.push_back(cell);
    }
    return cells.empty() ? start : episode_.rng.Pick(cells);
  }

  void AimAt(Cell goal) {
    episode_.goal = episode_.Near(goal.centre());
    cells_to_goal_ = layout_.Distances(goal);
    passed_centre_ = false;
  }

  // The neighbour nearest the goal, or `here` if that is the goal or cut off from it.
  Cell Waypoint(Cell here) const {
    const auto own = cells_to_goal_.find(here);
    if (own == cells_to_goal_.end()) return here;
    for (const Cell cell : here.Neighbours()) {
      const auto other = cells_to_goal_.find(cell);
      if (other != cells_to_goal_.end() && other->second < own->second) return cell;
    }
    return here;
  }

  // OGBench's script never aims at the goal itself, only at its cell's centre, and relies on the
  // expert stumbling upon it. An accurate one would hover there, so navigate goes on to the goal.
  Point Target() {
    const Point position = episode_.simulation.position();
    const Cell here = Cell::At(position);
    if (script_ == Script::kNavigate && episode_.goal.has_value() &&
        here == Cell::At(*episode_.goal)) {
      passed_centre_ = passed_centre_ || Length(position - here.centre()) <= 0.5;
      if (passed_centre_) return *episode_.goal;
    }
    return Waypoint(here).centre();
  }

  void Steer() {
    if (script_ != Script::kExplore) {
      direction_ = Target() - episode_.simulation.position();
    } else if (episode_.steps % 10 == 0) {
      const double angle = episode_.rng.Uniform(0, 2 * std::numbers::pi);
      direction_ = {.x = std::cos(angle), .y = std::sin(angle)};
    }
    command_ = episode_.simulation.CommandAlong(direction_);
  }

  MazeEpisode episode_;
  const Layout& layout_;
  Script script_;
  std::map<Cell, int> cells_to_goal_;
  bool passed_centre_ = false;  // Of the goal's cell.
  Point direction_;
  std::vector<float> command_;
};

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

absl::StatusOr<std::unique_ptr<Tour>> NewMazeTour(Body body, const Layout& layout,
                                                  std::string_view kind) {
  if (kind == "navigate") {
    return std::make_unique<MazeTour>(body, layout, Script::kNavigate, layout.navigate_steps);
  }
  if (kind == "stitch") return std::make_unique<MazeTour>(body, layout, Script::kStitch, 200);
  if (kind == "explore") return std::make_unique<MazeTour>(body, layout, Script::kExplore, 500);
  return UnknownName("kind of data", kind, {"navigate", "stitch", "explore"});
}

std::unique_ptr<Environment> NewAntExpertTask() { return std::make_unique<AntExpertTask>(); }

}  // namespace empower
