#include "lib/analysis/skill_check.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "lib/base/progress.h"
#include "lib/base/random.h"
#include "lib/base/statistics.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

// The entropy of the distribution that is proportional to `weights`.
double Entropy(const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double entropy = 0;
  for (const double weight : weights) {
    if (weight > 0) entropy -= weight / total * std::log(weight / total);
  }
  return entropy;
}

absl::StatusOr<CellRollouts> RollOutFrom(int64_t cell, const World& world, const Skills& skills,
                                         int64_t steps, uint64_t seed) {
  const WorldSpec& spec = world.spec();
  // One seed for all skills: chance that differed between them would count as control.
  std::vector<std::unique_ptr<Environment>> envs;
  for (int64_t skill = 0; skill < skills.count; ++skill) {
    ASSIGN_OR_RETURN(envs.emplace_back(), world.NewProbe(cell));
    envs.back()->Reset(seed);
  }
  Matrix states{.columns = spec.observation_size};
  states.Append(envs[0]->observation());
  ASSIGN_OR_RETURN(const std::vector<float> estimate, skills.empowerment(states));

  std::vector<Path> paths(skills.count);
  std::vector<Path> agents(spec.handling.has_value() ? skills.count
                                                     : 0);  // `paths` are the object's.
  const auto record = [&](int64_t skill) {
    const std::span<const float> state = envs[skill]->observation();
    paths[skill].push_back(spec.PositionOf(state));
    if (const auto& handling = spec.handling)
      agents[skill].push_back(
          {.x = state[handling->agent_columns[0]], .y = state[handling->agent_columns[1]]});
  };
  for (int64_t skill = 0; skill < skills.count; ++skill) record(skill);
  for (int64_t step = 0; step < steps; ++step) {
    states.values.clear();
    for (const auto& env : envs) states.Append(env->observation());
    ASSIGN_OR_RETURN(const Matrix actions, skills.act(states));
    for (int64_t skill = 0; skill < skills.count; ++skill) {
      if (paths[skill].empty() || envs[skill]->Step(actions.Row(skill)).unstable) {
        paths[skill].clear();
      } else {
        record(skill);
      }
    }
  }
  return CellRollouts{
      .estimated = estimate[0],
      .measured = MutualInformation(paths, spec.plan.cells, skills.discount, agents),
      .paths = std::move(paths)};
}

}  // namespace

double MutualInformation(const std::vector<Path>& paths, const std::vector<Area>& cells,
                         double discount, const std::vector<Path>& partners) {
  const auto cell_of = [&](Point position) -> size_t {
    return std::ranges::find_if(cells, [&](const Area& area) { return area.Contains(position); }) -
           cells.begin();
  };
  const size_t places = cells.size() + 1;
  std::vector<double> pooled(partners.empty() ? places : places * places);
  std::vector<double> entropies;
  for (size_t skill = 0; skill < paths.size(); ++skill) {
    if (paths[skill].empty()) continue;
    std::vector<double> visits(pooled.size());
    double weight = 1;
    for (size_t t = 0; t < paths[skill].size(); ++t) {
      visits[cell_of(paths[skill][t]) +
             (partners.empty() ? 0 : places * cell_of(partners[skill][t]))] += weight;
      weight *= discount;
    }
    const double total = std::accumulate(visits.begin(), visits.end(), 0.0);
    for (size_t i = 0; i < visits.size(); ++i) pooled[i] += visits[i] / total;
    entropies.push_back(Entropy(visits));
  }
  return entropies.empty() ? 0 : std::max(Entropy(pooled) - Mean(entropies), 0.0);
}

absl::StatusOr<std::vector<CellRollouts>> RollOutSkills(const World& world, const Skills& skills,
                                                        int64_t steps, uint64_t seed,
                                                        const std::stop_token& stop) {
  std::vector<CellRollouts> results(world.spec().plan.cells.size());
  Progress progress("check", std::ssize(results));
  RETURN_IF_ERROR(
      ParallelFor(std::ssize(results), AvailableCores(), [&](int64_t cell) -> absl::Status {
        RETURN_IF_ERROR(CheckNotStopped(stop));
        ASSIGN_OR_RETURN(results[cell],
                         RollOutFrom(cell, world, skills, steps, DeriveSeed(seed, cell)));
        progress.Tick();
        return absl::OkStatus();
      }));
  return results;
}

}  // namespace empower
