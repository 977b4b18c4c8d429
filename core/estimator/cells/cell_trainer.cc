#include "core/estimator/cells/cell_trainer.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <utility>

#include "core/estimator/cells/cell_graph.h"
#include "core/estimator/cells/cell_networks.h"
#include "core/estimator/cells/control.h"
#include "core/estimator/cells/rebalancing.h"
#include "core/estimator/cells/segments.h"
#include "core/estimator/cells/skill_training.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "lib/nn/adam.h"

namespace empower {
namespace {

constexpr double kWarmUpUpdates = 100;
// The step size halves over this many updates. It does not depend on the length of training, so
// that an extended training equals a straight one.
constexpr double kHalvingUpdates = 3000;
// An average with rate k / t is centred k / (k + 1) of the way through training.
constexpr double kRecentAveraging = 10;
constexpr double kEarlierAveraging = 2.5;
constexpr int64_t kOffsetRows = 1024;
constexpr int64_t kJudgedSegments = 2048;

// Learns the futures of fixed skills by temporal differences. Each skill learns from the logged
// steps that agree with it, and follows the log for as long as they do.
class CellTrainer final : public EstimateTrainer {
 public:
  CellTrainer(TrainingLog log, const ModelInfo& info, CellNetworks networks, TensorRng& rng)
      : log_(std::move(log)),
        settings_(info.settings),
        seed_(info.seed),
        control_(info.verdict.control),
        networks_(std::move(networks)),
        learner_(settings_, networks_.skills, rng),
        target_(learner_.Clone()),
        earlier_(learner_.Clone()),
        adam_({learner_.trunk.parameters(), learner_.heads}) {}

  void Update(int64_t number, TrainingThreads& threads) override {
    threads.Run([&] { Step(number); });
  }

  Losses LastLosses() const override { return {.value = error_}; }
  const Estimate& estimate() const override { return networks_; }

  Verdict Judge() const override {
    TensorRng rng(DeriveSeed(seed_, 0, 2));
    const bool has_held_out = log_.held_rows.size(0) > 0;
    const at::Tensor rows =
        TrainingLog::Draw(has_held_out ? log_.held_rows : log_.training_rows, kJudgedSegments, rng);
    CellNetworks before = networks_;
    before.futures = earlier_;
    const at::Tensor states = log_.observations.index_select(0, rows);
    const at::Tensor values = networks_.Empowerment(states);
    const auto size = [](const at::Tensor& x) { return x.square().mean().sqrt().item<double>(); };
    constexpr double kLeastNats = 0.2;  // A change in an Ê of about 0 is no reason for doubt.
    return {
        .control = control_,
        .prediction =
            has_held_out ? Prediction(Segments::From(rows, log_, networks_.skills, true)) : 0,
        .drift = size(values - before.Empowerment(states)) / std::max(size(values), kLeastNats)};
  }

  void Distil(const Dataset& data, ModelInfo& info, const std::stop_token& stop) override {
    TensorRng rng(DeriveSeed(seed_, 0, 4));
    Progress progress("distil", Distilled::Updates(settings_));
    const Fitting fitting{
        .log = log_, .settings = settings_, .rng = rng, .progress = progress, .stop = stop};
    TrainingThreads(settings_.threads).Run([&] {
      networks_.distilled =
          Distilled::Fit(networks_, info, Moments::Of(data.observations), fitting);
    });
    info.layout.distilled = networks_.distilled.has_value();
  }

  NamedTensors Tensors() const override {
    NamedTensors tensors;
    networks_.Name(tensors);
    learner_.Name("training.learner", tensors);
    target_.Name("training.target", tensors);
    earlier_.Name("training.earlier", tensors);
    adam_.Name("training.adam", tensors);
    return tensors;
  }

 private:
  void Step(int64_t number) {
    if (const int64_t round = number / Segments::kRoundUpdates;
        std::exchange(round_number_, round) != round) {
      TensorRng rng(DeriveSeed(seed_, round, 0));
      round_ = {};
      round_ = Segments::Round(settings_.batch_size, log_, networks_.skills, true, rng);
    }
    TensorRng rng(DeriveSeed(seed_, number, 1));
    const Segments batch = round_.Batch(settings_.batch_size, rng);
    const auto now = Segments::Now;
    const auto next = Segments::Next;

    at::Tensor hidden;
    LoggedSteps steps;
    SkillView later;
    const auto look_at_steps = [&] {
      hidden = learner_.trunk(now(at::cat({batch.context, batch.own_effect}, 2)));
      steps = {.stride = batch.context.size(1),
               .hidden = hidden.detach(),
               .log_reach = networks_.LogReach(now(batch.context)),
               .arrival = now(batch.arrival),
               .discount = settings_.discount * now(batch.goes_on),
               .trace = next(batch.agreement),
               .weight = now(batch.weight) / hidden.size(0)};
    };
    SideBySide({look_at_steps, [&] {
                  later = networks_.ViewOf(target_, next(batch.context), next(batch.effects),
                                           next(batch.policy));
                }});
    const FutureGradients gradients = TemporalDifferences(learner_.heads, steps, later);
    hidden.backward(gradients.of_hidden);
    learner_.heads.mutable_grad() = gradients.of_heads;
    error_ = gradients.error / static_cast<double>(settings_.skills);

    const auto done = static_cast<double>(number + 1);
    adam_.Step(settings_.learning_rate * std::min(done / kWarmUpUpdates, 1.0) /
               (1 + (done / kHalvingUpdates)));
    SideBySide(
        {[&] { target_.MoveTowards(learner_, settings_.polyak); },
         [&] { networks_.futures.MoveTowards(learner_, std::min(kRecentAveraging / done, 1.0)); },
         [&] { earlier_.MoveTowards(learner_, std::min(kEarlierAveraging / done, 1.0)); }});
  }

  // The model's one-step occupancy of the cells around each state, Q − γ V′, over the occupancy
  // that the held-out steps really have there. It is 1 for a model that fits them.
  double Prediction(const Segments& held) const {
    const FutureNetwork& network = networks_.futures;
    // Where the log is one step after each cell. Unlike a step's own arrival, that is known before
    // it.
    const at::Tensor usable = held.usable[0].unsqueeze(1);
    const at::Tensor onward = at::mm(held.shares[0].t(), held.arrival[0] * usable);
    const at::Tensor around = held.shares[0].mm(onward / onward.sum(1, true).clamp_min(1e-6));
    const at::Tensor weights = held.weight[0].t();

    const at::Tensor own = held.own_effect[0].unsqueeze(1);
    const at::Tensor q = SkillFutures(networks_.ViewOf(
        network, held.context[0], own, at::ones({own.size(0), settings_.skills, 1})));
    const at::Tensor later = at::lerp(
        held.arrival[0],
        SkillFutures(networks_.ViewOf(network, held.context[1], held.effects[1], held.policy[1])),
        held.goes_on[0].unsqueeze(1));
    const auto weight_around = [&](const at::Tensor& futures) {
      return ((futures * around).sum(-1) * weights).sum().item<double>();
    };
    return weight_around(q - (settings_.discount * later)) /
           std::max((1 - settings_.discount) * weight_around(held.arrival[0]), 1e-12);
  }

  TrainingLog log_;  // Rebalanced.
  EstimatorSettings settings_;
  uint64_t seed_;
  bool control_;
  CellNetworks networks_;  // Its futures are an average of `learner_` over recent updates.
  FutureNetwork learner_;
  FutureNetwork target_;
  FutureNetwork earlier_;  // An average that reaches further back, to see whether Ê has settled.
  Adam adam_;
  int64_t round_number_ = -1;
  Segments round_;
  double error_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EstimateTrainer>> PrepareCellTrainer(const Dataset& data,
                                                                    const TrainingLog& log,
                                                                    ModelInfo& info,
                                                                    const std::stop_token& stop) {
  const EstimatorSettings& settings = info.settings;
  const int64_t test_updates = (settings.behaviour_updates + 1) / 2;
  Progress progress("skills", (2 * test_updates) + SkillUpdates(settings));
  TensorRng rng(info.seed);
  const auto fitting_on = [&](const TrainingLog& rows) {
    return Fitting{
        .log = rows, .settings = settings, .rng = rng, .progress = progress, .stop = stop};
  };
  Scaler scaler(info.observation_size, at::kCPU);
  scaler.Standardise(Moments::Of(data.observations), {}, 1);
  const ActionCode code(log, Moments::Of(data.actions));

  TrainingThreads threads(settings.threads);
  Control control;
  threads.Run([&] {
    control = TestControl(fitting_on(log), scaler, code, info.FutureColumns(), test_updates);
  });
  info.verdict.control = control.found;
  info.layout = {.future_columns = info.HasNamedFuture() ? info.FutureColumns() : control.columns,
                 .choices = log.choices.size(0)};
  const FutureCells cells = FutureCells::Fit(log, scaler, settings.cells, info.layout, rng);
  const CellGraph graph(log, cells, settings.discount);
  TrainingLog rebalanced = Rebalanced(log, cells, code);
  const at::Tensor sample = TrainingLog::Draw(log.training_rows, kOffsetRows, rng);
  const Offsets offsets =
      Offsets::Find(cells.Places(log.observations.index_select(0, sample)), rng);
  info.layout.offsets = offsets.count();
  SkillSet skills(info, cells, offsets, code, rng);
  threads.Run([&] { FitSkills(fitting_on(rebalanced), graph, control.found, skills); });
  RETURN_IF_ERROR(CheckNotStopped(stop));
  return std::make_unique<CellTrainer>(
      std::move(rebalanced), info, CellNetworks(info, std::move(skills), graph.Reach(), rng), rng);
}

absl::StatusOr<std::unique_ptr<EstimateTrainer>> ResumeCellTrainer(const TrainingLog& log,
                                                                   const ModelInfo& info,
                                                                   const TensorFile& file) {
  TensorRng rng(0);
  CellNetworks networks(info, rng);
  NamedTensors tensors;
  networks.Name(tensors);
  RETURN_IF_ERROR(RestoreTensors(file, tensors));
  return std::make_unique<CellTrainer>(Rebalanced(log, networks.skills.cells, networks.skills.code),
                                       info, networks, rng);
}

}  // namespace empower
