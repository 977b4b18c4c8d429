#include "services/estimator/cells/table_trainer.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <map>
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

// The number of each row's action among `choices`, or −1 if it is missing.
std::vector<float> ChoicesMade(const at::Tensor& actions, const at::Tensor& choices) {
  const at::Tensor numbers = at::full({actions.size(0)}, -1.0);
  for (int64_t i = 0; i < choices.size(0); ++i)
    numbers.masked_fill_((actions == choices[i]).all(1), i);
  return ToVector(numbers);
}

// Counts the steps. One more state than the table's stands for dead ends that were not logged.
// Second is the share of held-out steps that the other episodes had too.
std::pair<Counts, double> CountSteps(const Dataset& data, const TrainingLog& log,
                                     const StateTable& table) {
  const int64_t unlogged = table.states.size(0);
  const std::vector<float> choices = ChoicesMade(log.actions, log.choices);
  const auto state = [&](int64_t row) { return table.Find(data.observations.Row(row)); };
  const auto rows_of = [](const at::Tensor& rows) {
    return std::span(rows.const_data_ptr<int64_t>(), rows.size(0));
  };
  Counts counts(unlogged + 1);
  const auto count_of = [&](int64_t row) -> double& {
    return counts[state(row)][std::llround(choices[row])][state(row + 1)];
  };
  for (const int64_t row : rows_of(log.training_rows)) ++count_of(row);
  const auto foreseen = static_cast<double>(std::ranges::count_if(
      rows_of(log.held_rows), [&](int64_t row) { return count_of(row) > 0; }));
  for (const int64_t row : rows_of(log.held_rows)) ++count_of(row);

  // A dead end from which other episodes go on is only the last state before one.
  const std::vector<float> fatal = data.dead_ends.empty()
                                       ? std::vector<float>()
                                       : ChoicesMade(View(data.fatal_actions), log.choices);
  for (size_t i = 0; i < fatal.size(); ++i) {
    auto& by_choice = counts[state(data.dead_ends[i])];
    if (!by_choice.empty() && fatal[i] >= 0) ++by_choice[std::llround(fatal[i])][unlogged];
  }
  // A state that was seen only once or twice, as time ran out, is no trap: it leads back.
  std::map<int64_t, std::vector<int64_t>> unfinished;
  for (const int64_t end : data.episode_ends) {
    if (end > 1 && counts[state(end - 1)].empty() &&
        !std::ranges::binary_search(data.dead_ends, end - 1))
      unfinished[state(end - 1)].push_back(state(end - 2));
  }
  for (const auto& [last, before] : unfinished) {
    if (before.size() < 3) counts[last][0][before[0]] = 1;
  }
  for (int64_t i = 0; i <= unlogged; ++i) {
    if (counts[i].empty()) counts[i][0][i] = 1;
  }
  return {std::move(counts), foreseen / std::max(static_cast<double>(log.held_rows.size(0)), 1.0)};
}

// Where outcomes are random and Pearson's test finds no effect of the choice, gives all choices the
// same outcomes, lest luck pass for control. Returns whether the log as a whole shows control.
bool PoolIdleChoices(Counts& counts) {
  const auto stands_out = [](double statistic, double freedom, double deviations) {
    return statistic > freedom + (deviations * std::sqrt(2 * freedom)) + 1e-6;
  };
  double all_statistics = 0;
  double all_freedom = 0;
  for (std::map<int64_t, Outcomes>& by_choice : counts) {
    Outcomes pooled;
    bool random = false;
    for (const auto& [choice, outcomes] : by_choice) {
      random = random || outcomes.size() > 1;
      for (const auto& [next, count] : outcomes) pooled[next] += count;
    }
    const double total = Total(pooled);
    double statistic = -total;
    for (const auto& [choice, outcomes] : by_choice) {
      const double share = Total(outcomes) / total;
      for (const auto& [next, count] : outcomes)
        statistic += count * count / (share * pooled[next]);
    }
    const auto freedom = static_cast<double>((by_choice.size() - 1) * (pooled.size() - 1));
    all_statistics += statistic;
    all_freedom += freedom;
    if (!random || stands_out(statistic, freedom, 3)) continue;
    for (auto& [choice, outcomes] : by_choice) outcomes = pooled;
  }
  return stands_out(all_statistics, all_freedom, 5);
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
  for (double left = 1; left > 1e-3 && !(best.defined() && stop.stop_requested());
       left *= discount) {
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
  const int64_t choices = log.choices.size(0);
  const int64_t most = std::min(kMostStates, data.observations.rows() / kLeastVisits);
  const Matrix listed = choices > 0 ? DistinctRows(data.observations, most) : Matrix();
  const int64_t states = listed.rows();
  if (states == 0) return nullptr;
  const EstimatorSettings& settings = info.settings;
  TensorRng rng(info.seed);
  Scaler scaler(info.observation_size, at::kCPU);
  scaler.Standardise(Moments::Of(listed), {}, 1);
  info.layout = {.future_columns = info.FutureColumns(), .choices = choices, .states = states};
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
  RETURN_IF_ERROR(ParallelFor(settings.skills, AvailableCores(), [&](int64_t skill) {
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
