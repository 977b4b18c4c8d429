#include "core/estimator/cells/table_trainer.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/estimator/cells/cell_graph.h"
#include "core/estimator/cells/state_table.h"
#include "core/estimator/cells/step_counts.h"
#include "core/estimator/lookahead.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

constexpr int64_t kMostStates = 2048;
constexpr int64_t kLeastVisits = 8;  // On average.
constexpr int64_t kCellsFactor = 4;  // A table can afford more cells than a network.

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

// [K, S, C] for skills that make the choices `best` [S, K]. Solves V = P ((1 − γ) shares + γ V),
// where P is a skill's own matrix of steps.
at::Tensor FuturesOf(const at::Tensor& best, const Edges& edges, int64_t choices,
                     const at::Tensor& shares, double discount, const std::stop_token& stop) {
  const int64_t states = best.size(0);
  const at::Tensor futures = at::empty({best.size(1), states, shares.size(1)});
  ShareOut(best.size(1), [&](int64_t skill) {
    if (stop.stop_requested()) return;
    const at::Tensor taken =
        best.select(1, skill).index_select(0, edges.state) + (edges.state * choices);
    const at::Tensor steps =
        at::zeros({states, states}, at::kDouble)
            .index_put_({edges.state, edges.next},
                        (edges.chance * (taken == edges.option)).to(at::kDouble), true);
    futures[skill].copy_(at::linalg_solve(at::eye(states, at::kDouble) - (discount * steps),
                                          (1 - discount) * steps.mm(shares.to(at::kDouble))));
  });
  return futures;
}

// E[Ê(s′) | s, a] − Ê(s) as [S, choices], for `values` [S].
at::Tensor GainsOf(const at::Tensor& values, const Edges& edges, int64_t choices) {
  const at::Tensor changes =
      values.index_select(0, edges.next) - values.index_select(0, edges.state);
  return at::full({values.size(0) * choices}, kUntried)
      .index_fill_(0, edges.option, 0)
      .index_add_(0, edges.option, edges.chance * changes)
      .view({-1, choices});
}

class SolvedTable final : public EstimateTrainer {
 public:
  SolvedTable(StateTable table, at::Tensor gains, Verdict verdict)
      : table_(std::move(table)), gains_(std::move(gains)), verdict_(verdict) {}

  void Update(int64_t /*number*/, TrainingThreads& /*threads*/) override {}
  Losses LastLosses() const override { return {}; }
  const Estimate& estimate() const override { return table_; }
  Verdict Judge() const override { return verdict_; }
  std::shared_ptr<Lookahead> ExactLookahead() const override {
    return TableLookahead(table_, gains_);
  }
  NamedTensors Tensors() const override {
    NamedTensors tensors;
    table_.Name(tensors);
    return tensors;
  }

 private:
  StateTable table_;
  at::Tensor gains_;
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

  at::Tensor futures;
  TrainingThreads(settings.threads).Run([&] {
    futures = FuturesOf(best, edges, choices, shares, settings.discount, stop);
  });
  RETURN_IF_ERROR(CheckNotStopped(stop));
  const at::Tensor values = Information(futures.clamp_min_(0));
  table.values = values.slice(0, 0, states);
  table.chosen = best.slice(0, 0, states).to(at::kFloat);
  return std::make_unique<SolvedTable>(
      std::move(table), GainsOf(values, edges, choices).slice(0, 0, states), verdict);
}

}  // namespace empower
