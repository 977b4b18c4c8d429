#include "lib/analysis/skill_check.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <ranges>

#include "lib/base/progress.h"
#include "lib/base/random.h"
#include "lib/base/statistics.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

// Enough to make chaotic motion differ between repeats, and too little to matter otherwise.
constexpr double kActionNoise = 0.01;

// The entropy of the distribution that is proportional to `weights`.
double Entropy(const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double entropy = 0;
  for (const double weight : weights) {
    if (weight > 0) entropy -= weight / total * std::log(weight / total);
  }
  return entropy;
}

// The information in the sum of all repeats but one, or of all if `left_out` is none of them.
double PooledInformation(const std::vector<Matrix>& repeats, const Matrix* left_out) {
  std::vector<double> pooled(repeats[0].columns);
  std::vector<double> entropies;
  for (int64_t skill = 0; skill < repeats[0].rows(); ++skill) {
    std::vector<double> visits(pooled.size());
    for (const Matrix& repeat : repeats) {
      if (&repeat != left_out)
        std::ranges::transform(visits, repeat.Row(skill), visits.begin(), std::plus());
    }
    const double total = std::accumulate(visits.begin(), visits.end(), 0.0);
    if (total == 0) continue;
    for (size_t i = 0; i < visits.size(); ++i) pooled[i] += visits[i] / total;
    entropies.push_back(Entropy(visits));
  }
  return entropies.empty() ? 0 : Entropy(pooled) - Mean(entropies);
}

absl::StatusOr<Rollout> RollOutFrom(int64_t cell, const World& world, const Skills& skills,
                                    int64_t steps, uint64_t seed) {
  // One seed for all skills, so that they start from one state.
  std::vector<std::unique_ptr<Environment>> envs;
  Matrix states{.columns = world.spec().observation_size};
  for (int64_t skill = 0; skill < skills.count; ++skill) {
    ASSIGN_OR_RETURN(envs.emplace_back(), world.NewProbe(cell));
    envs.back()->Reset(seed);
    states.Append(envs.back()->observation());
  }
  Rollout rollout{.states = {states}, .dropped = std::vector<bool>(skills.count)};
  Rng rng(DeriveSeed(seed, 0));
  for (int64_t step = 0; step < steps; ++step) {
    ASSIGN_OR_RETURN(Matrix actions, skills.act(states));
    for (float& action : actions.values)
      action = static_cast<float>(std::clamp(action + (kActionNoise * rng.Normal()), -1.0, 1.0));
    for (int64_t skill = 0; skill < skills.count; ++skill) {
      rollout.dropped[skill] =
          rollout.dropped[skill] || envs[skill]->Step(actions.Row(skill)).unstable;
      if (!rollout.dropped[skill])
        std::ranges::copy(envs[skill]->observation(),
                          states.values.begin() + (skill * states.columns));
    }
    rollout.states.push_back(states);
  }
  return rollout;
}

// [skills, futures]. The last state stands for the rest of the future.
Matrix DiscountedVisits(const Skills& skills, const Rollout& rollout) {
  Matrix visits;
  double left = 1;  // The weight of the future from here on.
  for (const Matrix& states : rollout.states | std::views::drop(1)) {
    const Matrix shares = skills.futures(states);
    visits.columns = shares.columns;
    visits.values.resize(shares.values.size());
    const auto weight =
        static_cast<float>(&states == &rollout.states.back() ? left : left * (1 - skills.discount));
    for (const auto [sum, share] : std::views::zip(visits.values, shares.values))
      sum += weight * share;
    left *= skills.discount;
  }
  for (int64_t skill = 0; skill < skills.count; ++skill) {
    if (rollout.dropped[skill])
      std::fill_n(visits.values.begin() + (skill * visits.columns), visits.columns, 0);
  }
  return visits;
}

std::vector<Path> PathsOf(const Rollout& rollout, const std::vector<int64_t>& axes) {
  std::vector<Path> paths(rollout.dropped.size());
  for (const Matrix& states : rollout.states) {
    for (int64_t skill = 0; skill < states.rows(); ++skill) {
      if (!rollout.dropped[skill])
        paths[skill].push_back({.x = states.Row(skill)[axes[0]], .y = states.Row(skill)[axes[1]]});
    }
  }
  return paths;
}

}  // namespace

Matrix FloorCells(const WorldSpec& world, const Matrix& states) {
  const int64_t places = std::ssize(world.plan.cells) + 1;
  Matrix shares{.columns = world.handling.has_value() ? places * places : places};
  shares.values.resize(states.rows() * shares.columns);
  for (int64_t row = 0; row < states.rows(); ++row) {
    const std::span<const float> state = states.Row(row);
    int64_t cell = world.plan.CellAt(world.PositionOf(state));
    if (const auto& handling = world.handling) {
      cell += places * world.plan.CellAt({.x = state[handling->agent_columns[0]],
                                          .y = state[handling->agent_columns[1]]});
    }
    shares.values[(row * shares.columns) + cell] = 1;
  }
  return shares;
}

double MutualInformation(const std::vector<Matrix>& repeats) {
  const auto count = static_cast<double>(repeats.size());
  double information = count * PooledInformation(repeats, nullptr);
  for (const Matrix& repeat : repeats)
    information -= (count - 1) / count * PooledInformation(repeats, &repeat);
  return std::max(information, 0.0);
}

absl::StatusOr<CellRollouts> MeasureSkills(
    const Skills& skills, int64_t repeats, const std::vector<int64_t>& axes,
    const std::function<absl::StatusOr<Rollout>(int64_t)>& roll_out) {
  CellRollouts result;
  std::vector<Matrix> all;
  std::vector<std::vector<Matrix>> halves(2);
  for (int64_t i = 0; i < repeats; ++i) {
    ASSIGN_OR_RETURN(const Rollout rollout, roll_out(i));
    ASSIGN_OR_RETURN(const std::vector<float> estimate,
                     skills.empowerment(rollout.states[0].Slice(0, 1)));
    result.estimated += estimate[0] / static_cast<double>(repeats);
    result.dropped += std::ranges::count(rollout.dropped, true);
    if (i == 0) result.paths = PathsOf(rollout, axes);
    halves[i % 2].push_back(all.emplace_back(DiscountedVisits(skills, rollout)));
  }
  result.measured = MutualInformation(all);
  if (repeats > 1) result.halves = {MutualInformation(halves[0]), MutualInformation(halves[1])};
  return result;
}

absl::StatusOr<std::vector<CellRollouts>> RollOutSkills(const World& world, const Skills& skills,
                                                        const RolloutPlan& plan,
                                                        const std::stop_token& stop) {
  std::vector<CellRollouts> results(world.spec().plan.cells.size());
  Progress progress("check", std::ssize(results));
  RETURN_IF_ERROR(
      ParallelFor(std::ssize(results), AvailableCores(), [&](int64_t cell) -> absl::Status {
        const auto roll_out = [&](int64_t repeat) -> absl::StatusOr<Rollout> {
          RETURN_IF_ERROR(CheckNotStopped(stop));
          return RollOutFrom(cell, world, skills, plan.steps, DeriveSeed(plan.seed, cell, repeat));
        };
        ASSIGN_OR_RETURN(results[cell], MeasureSkills(skills, plan.repeats,
                                                      world.spec().position_columns, roll_out));
        progress.Tick();
        return absl::OkStatus();
      }));
  return results;
}

}  // namespace empower
