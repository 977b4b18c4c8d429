#include "services/estimator/cells/table_trainer.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "lib/base/threads.h"
#include "services/estimator/cells/cell_graph.h"
#include "services/estimator/cells/state_table.h"

namespace empower {
namespace {

constexpr int64_t kMostStates = 2048;
constexpr int64_t kLeastVisits = 8;  // On average.
constexpr int64_t kCellsFactor = 4;  // A table can afford more cells than a network.

// How often each state followed, by state and then by choice.
using Outcomes = std::map<int64_t, double>;
using Counts = std::vector<std::map<int64_t, Outcomes>>;

double Total(const Outcomes& outcomes) {
  double total = 0;
  for (const auto& [next, count] : outcomes) total += count;
  return total;
}

// The number of each row's action among `choices`.
std::vector<float> ChoicesMade(const at::Tensor& actions, const at::Tensor& choices) {
  const at::Tensor numbers = at::zeros({actions.size(0)});
  for (int64_t i = 0; i < choices.size(0); ++i)
    numbers.masked_fill_((actions == choices[i]).all(1), i);
  return ToVector(numbers);
}

// A dead end from which other episodes go on is only the last state before one. Counts its action
// as a step to one more state than the table's, and adds it to the table's choices if it is new.
void CountFatalActions(const Dataset& data, StateTable& table, Counts& counts) {
  for (int64_t i = 0; i < std::ssize(data.dead_ends); ++i) {
    auto& by_choice = counts[table.Find(data.observations.Row(data.dead_ends[i]))];
    if (by_choice.empty()) continue;
    const at::Tensor action = View(data.fatal_actions).narrow(0, i, 1);
    if (!action.isfinite().all().item<bool>()) continue;
    if (!(action == table.choices).all(1).any().item<bool>())
      table.choices = at::cat({table.choices, action});
    ++by_choice[(action == table.choices).all(1).nonzero().item<int64_t>()][table.states.size(0)];
  }
}

// A state that the log never left is a trap only if it is a dead end. One at which episodes
// succeeded or ran out of time leads back to where they came from.
void LeadOnFromLastStates(const Dataset& data, const StateTable& table, Counts& counts) {
  const auto state = [&](int64_t row) { return table.Find(data.observations.Row(row)); };
  for (const int64_t row : data.dead_ends) {
    if (counts[state(row)].empty()) counts[state(row)][0][state(row)] = 1;
  }
  std::map<int64_t, Outcomes> ways_back;
  for (int64_t first = 0; const int64_t end : data.episode_ends) {
    if (end - std::exchange(first, end) > 1 && counts[state(end - 1)].empty())
      ++ways_back[state(end - 1)][state(end - 2)];
  }
  for (const auto& [last, outcomes] : ways_back) counts[last][0] = outcomes;
  for (int64_t i = 0; i < std::ssize(counts); ++i) {
    if (counts[i].empty()) counts[i][0][i] = 1;
  }
}

// Second is the share of held-out steps that the other episodes had too, if any are held out.
std::pair<Counts, std::optional<double>> CountSteps(const Dataset& data, const TrainingLog& log,
                                                    const StateTable& table) {
  const std::vector<float> choices = ChoicesMade(log.actions, log.choices);
  const auto state = [&](int64_t row) { return table.Find(data.observations.Row(row)); };
  const auto rows_of = [](const at::Tensor& rows) {
    return std::span(rows.const_data_ptr<int64_t>(), rows.size(0));
  };
  Counts counts(table.states.size(0) + 1);
  const auto count_of = [&](int64_t row) -> double& {
    return counts[state(row)][std::llround(choices[row])][state(row + 1)];
  };
  for (const int64_t row : rows_of(log.training_rows)) ++count_of(row);
  const std::span<const int64_t> held = rows_of(log.held_rows);
  if (held.empty()) return {std::move(counts), std::nullopt};
  const auto foreseen = std::ranges::count_if(held, [&](int64_t row) { return count_of(row) > 0; });
  for (const int64_t row : held) ++count_of(row);
  return {std::move(counts), static_cast<double>(foreseen) / static_cast<double>(held.size())};
}

Outcomes Pooled(const std::map<int64_t, Outcomes>& by_choice) {
  Outcomes pooled;
  for (const auto& [choice, outcomes] : by_choice) {
    for (const auto& [next, count] : outcomes) pooled[next] += count;
  }
  return pooled;
}

// Pearson's test of whether the outcome depends on the choice.
struct Dependence {
  static Dependence In(const std::map<int64_t, Outcomes>& by_choice) {
    const Outcomes pooled = Pooled(by_choice);
    const double total = Total(pooled);
    Dependence test{.statistic = -total,
                    .freedom = static_cast<double>((by_choice.size() - 1) * (pooled.size() - 1))};
    for (const auto& [choice, outcomes] : by_choice) {
      const double share = Total(outcomes) / total;
      for (const auto& [next, count] : outcomes)
        test.statistic += count * count / (share * pooled.at(next));
    }
    return test;
  }

  bool StandsOut(double deviations) const {
    return statistic > freedom + (deviations * std::sqrt(2 * freedom)) + 1e-6;
  }

  double statistic = 0;
  double freedom = 0;
};

// Where outcomes are random and do not depend on the choice, gives all choices the same outcomes,
// lest luck pass for control. Returns whether the log as a whole shows control.
bool PoolIdleChoices(Counts& counts) {
  Dependence whole;
  for (const std::map<int64_t, Outcomes>& by_choice : counts) {
    const Dependence here = Dependence::In(by_choice);
    whole.statistic += here.statistic;
    whole.freedom += here.freedom;
  }
  const bool control = whole.StandsOut(5);
  for (std::map<int64_t, Outcomes>& by_choice : counts) {
    const bool random =
        std::ranges::any_of(by_choice, [](const auto& entry) { return entry.second.size() > 1; });
    if (control && (!random || Dependence::In(by_choice).StandsOut(3))) continue;
    const Outcomes pooled = Pooled(by_choice);
    for (auto& [choice, outcomes] : by_choice) outcomes = pooled;
  }
  return control;
}

// The counts as the edges of a graph, each from a state and a choice to a state.
struct Edges {
  Edges(const Counts& counts, int64_t choices) {
    std::vector<int64_t> sources;
    std::vector<int64_t> targets;
    std::vector<float> odds;
    for (int64_t from = 0; from < std::ssize(counts); ++from) {
      for (const auto& [choice, outcomes] : counts[from]) {
        const double total = Total(outcomes);
        for (const auto& [to, count] : outcomes) {
          sources.push_back((from * choices) + choice);
          targets.push_back(to);
          odds.push_back(static_cast<float>(count / total));
        }
      }
    }
    option = at::tensor(sources);
    state = option.floor_divide(choices);
    next = at::tensor(targets);
    chance = at::tensor(odds);
  }

  at::Tensor option;  // state × choices + choice
  at::Tensor state;
  at::Tensor next;
  at::Tensor chance;
};

// Each skill's best choice in each state, [S, K], by value iteration on rewards [S, K]. Choices
// that the log never made in a state are left out.
at::Tensor BestChoices(const Edges& edges, const at::Tensor& rewards, int64_t choices,
                       double discount, const std::stop_token& stop) {
  const int64_t states = rewards.size(0);
  const at::Tensor untried =
      at::full({states * choices, rewards.size(1)}, -1e9).index_fill_(0, edges.option, 0);
  at::Tensor values = rewards;
  at::Tensor best;
  const auto sweeps = static_cast<int64_t>(std::log(1e-3) / std::log(discount)) + 1;
  for (int64_t sweep = 0; sweep < sweeps && (sweep == 0 || !stop.stop_requested()); ++sweep) {
    const at::Tensor later = at::lerp(rewards, values, discount).index_select(0, edges.next);
    std::tie(values, best) = untried.index_add(0, edges.option, later * edges.chance.unsqueeze(1))
                                 .view({states, choices, -1})
                                 .max(1);
  }
  return best;
}

class SolvedTable final : public EstimateTrainer {
 public:
  SolvedTable(StateTable table, Verdict verdict) : table_(std::move(table)), verdict_(verdict) {}

  void Update(int64_t /*number*/, TrainingThreads& /*threads*/) override {}
  Losses LastLosses() const override { return {}; }
  const Estimate& estimate() const override { return table_; }
  Verdict Judge() const override { return verdict_; }
  NamedTensors Tensors() const override {
    NamedTensors tensors;
    table_.Name(tensors);
    return tensors;
  }

 private:
  StateTable table_;
  Verdict verdict_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EstimateTrainer>> SolveTable(const Dataset& data,
                                                            const TrainingLog& log, ModelInfo& info,
                                                            const std::stop_token& stop) {
  const int64_t most = std::min(kMostStates, data.observations.rows() / kLeastVisits);
  const Matrix listed = log.choices.size(0) > 0 ? DistinctRows(data.observations, most) : Matrix();
  const int64_t states = listed.rows();
  if (states == 0) return nullptr;
  const EstimatorSettings& settings = info.settings;
  TensorRng rng(info.seed);
  Scaler scaler(info.observation_size, at::kCPU);
  scaler.Standardise(Moments::Of(listed), {}, 1);
  info.layout = {.future_columns = info.FutureColumns(), .states = states};
  StateTable table(info);
  table.states = View(listed).clone();
  table.choices = log.choices;
  // Each state counts once, and a dead end is a state like any other.
  TrainingLog each_once = log;
  each_once.observations = table.states;
  each_once.dead = at::zeros({states}, at::kBool);
  table.cells =
      FutureCells::Fit(each_once, scaler, kCellsFactor * settings.cells, info.layout, rng);
  TrainingLog undying = log;
  undying.dead = at::zeros_like(log.dead);

  auto [counts, foreseen] = CountSteps(data, log, table);
  CountFatalActions(data, table, counts);
  LeadOnFromLastStates(data, table, counts);
  const int64_t choices = info.layout.choices = table.choices.size(0);
  const Verdict verdict{.control = PoolIdleChoices(counts), .prediction = foreseen, .drift = 0};
  const Edges edges(counts, choices);
  const at::Tensor shares = at::block_diag({table.cells.Shares(table.states), at::ones({1, 1})});
  const at::Tensor cell_rewards =
      CellGraph(undying, table.cells, settings.discount).SkillRewards(settings.skills, rng);
  // An end that was not logged is a future too, which each skill rates like some cell at random.
  const at::Tensor unlogged =
      cell_rewards.gather(1, rng.Below(cell_rewards.size(1), {settings.skills, 1}));
  const at::Tensor rewards = shares.mm(at::cat({cell_rewards, unlogged}, 1).t());
  const at::Tensor best = BestChoices(edges, rewards, choices, settings.discount, stop);

  // V = P ((1 − γ) shares + γ V), for each skill's own matrix P of steps.
  const at::Tensor futures = at::empty({settings.skills, states + 1, shares.size(1)});
  const int threads = settings.threads > 0
                          ? std::min(static_cast<int>(settings.threads), AvailableCores())
                          : AvailableCores();
  RETURN_IF_ERROR(ParallelFor(settings.skills, threads, [&](int64_t skill) {
    const SerialInference serial;
    const at::Tensor taken =
        best.select(1, skill).index_select(0, edges.state) + (edges.state * choices);
    const at::Tensor steps =
        at::zeros({states + 1, states + 1}, at::kDouble)
            .index_put_({edges.state, edges.next},
                        (edges.chance * (taken == edges.option)).to(at::kDouble), true);
    futures[skill].copy_(
        at::linalg_solve(at::eye(states + 1, at::kDouble) - (settings.discount * steps),
                         (1 - settings.discount) * steps.mm(shares.to(at::kDouble))));
    return CheckNotStopped(stop);
  }));
  table.values = Information(futures.clamp_min_(0)).slice(0, 0, states);
  table.chosen = best.slice(0, 0, states).to(at::kFloat);
  return std::make_unique<SolvedTable>(std::move(table), verdict);
}

}  // namespace empower
