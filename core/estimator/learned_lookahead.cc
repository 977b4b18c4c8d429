#include "core/estimator/learned_lookahead.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/estimator/cells/action_code.h"
#include "core/estimator/cells/fitting.h"
#include "lib/base/random.h"
#include "lib/data/float_rows.h"
#include "lib/nn/fourier_features.h"

namespace empower {
namespace {

constexpr int64_t kFirstCandidates = 32;
constexpr int64_t kGridValues = 9;
constexpr int64_t kStepsPerUpdate = 32;  // How many of the log's steps the correction sees.

// Where a step usually leads, and how often to a dead end.
struct Dynamics {
  Mlp network;       // Gives each column's change in `units`, and then the logit of a dead end.
  at::Tensor units;  // [observation size]: the usual size of each column's change.
};

// An action changes Ê by little beside what the state's own motion does, and a network that is
// fitted to that change blurs it. So Ê is read where the dynamics lead, and a second network adds
// what that misses: the outcomes of chance, and the dynamics' errors.
struct LearnedLookahead final : Lookahead {
  LearnedLookahead(const ModelInfo& info, ActionCode action_code, bool has_dynamics, TensorRng& rng)
      : positions(FewOrNone(info.position_columns)),
        octaves(info.settings.position_octaves),
        has_dead_ends(info.dead_ends > 0),
        most_nats(std::log(info.settings.skills)),
        scaler(info.observation_size, at::kCPU),
        code(std::move(action_code)),
        candidates(code.discrete() ? at::eye(code.size())
                                   : at::zeros({kFirstCandidates, code.size()})),
        correction(info.settings.Shape(info.observation_size +
                                           FourierFeatureCount(positions, octaves) + code.size(),
                                       1, false),
                   rng, 0.1),
        correction_scale(at::ones({})) {
    if (!has_dynamics) return;
    dynamics = {.network = Mlp(info.settings.Shape(correction.shape().inputs,
                                                   info.observation_size + 1, false),
                               rng, 0.1),
                .units = at::ones({info.observation_size})};
  }

  bool holds_actions() const override { return dynamics.has_value(); }

  at::Tensor Inputs(const at::Tensor& observations, const at::Tensor& codes) const {
    return at::cat({WithFourierFeatures(scaler(observations), positions, octaves), codes}, 1);
  }

  struct Step {
    at::Tensor arrival;
    at::Tensor survival;  // [rows]: the chance that it is no dead end.
  };
  Step StepFrom(const at::Tensor& observations, const at::Tensor& inputs) const {
    Step step{.arrival = observations, .survival = at::ones({1})};
    if (!dynamics) return step;
    const at::Tensor outputs = dynamics->network(inputs);
    step.arrival = at::addcmul(observations, outputs.slice(1, 0, -1), dynamics->units);
    if (has_dead_ends) step.survival = outputs.select(1, -1).neg().sigmoid_();
    return step;
  }

  // After, for encoded actions.
  at::Tensor Follow(const Estimate& estimate, at::Tensor observations, const at::Tensor& codes,
                    int64_t steps) const {
    const at::Tensor sum = at::zeros({codes.size(0)});
    const at::Tensor missed = at::zeros_like(sum);
    const at::Tensor alive = at::ones_like(sum);
    for (int64_t i = 0; i < steps; ++i) {
      const at::Tensor inputs = Inputs(observations, codes);
      const Step step = StepFrom(observations, inputs);
      observations = step.arrival;
      missed.addcmul_(correction(inputs).squeeze(1), correction_scale);
      sum.addcmul_((estimate.Empowerment(observations).cpu() + missed).clamp_(0, most_nats),
                   alive.mul_(step.survival));
    }
    return sum / steps;
  }

  at::Tensor After(const Estimate& estimate, const at::Tensor& observations,
                   const at::Tensor& actions, int64_t steps) const override {
    const at::Tensor codes = code.Encode(actions).clamp(-1, 1);
    const at::Tensor values = Follow(estimate, observations, codes, steps);
    return code.discrete() ? values + NanIfNoChoice(codes) : values;
  }

  at::Tensor BestActions(const Estimate& estimate, const at::Tensor& observations,
                         int64_t steps) const override {
    // For codes [rows, ..., choices, size], the best of the choices.
    const auto best_of = [&](const at::Tensor& codes) {
      // As they would be returned: whole numbers rounded, and constant columns at their value.
      const at::Tensor each = code.Encode(code.Decode(codes.flatten(0, -2)));
      const at::Tensor starts = observations.repeat_interleave(each.size(0) / codes.size(0), 0);
      const at::Tensor values =
          dynamics ? Follow(estimate, starts, each, steps) : correction(Inputs(starts, each));
      return codes
          .take_along_dim(values.view(codes.select(-1, 0).sizes()).unsqueeze(-1).argmax(-2, true),
                          -2)
          .squeeze(-2);
    };
    // For each column of `codes`, its best value on a grid while the others stay.
    const auto best_in_each_column = [&](const at::Tensor& codes) {
      const at::Tensor tried =
          codes.reshape({-1, 1, 1, code.size()}).repeat({1, code.size(), kGridValues, 1});
      tried.diagonal(0, 1, 3).copy_(at::linspace(-1, 1, kGridValues).unsqueeze(1));
      return best_of(tried).diagonal(0, 1, 2);
    };
    at::Tensor best = best_of(candidates.expand({observations.size(0), -1, -1}));
    const int64_t rounds = code.discrete() ? 0 : std::min<int64_t>(code.size(), 2);
    for (int64_t round = 0; round < rounds; ++round)
      best = best_of(at::stack({best, best_in_each_column(best)}, 1));
    return code.Decode(best) + NanIfBad(scaler(observations));
  }

  void Name(NamedTensors& tensors) const override {
    scaler.Name("input", tensors);
    code.Name(tensors);
    tensors["candidates"] = candidates;
    correction.Name("network", tensors);
    tensors["scale"] = correction_scale;
    if (!dynamics) return;
    dynamics->network.Name("dynamics", tensors);
    tensors["dynamics.units"] = dynamics->units;
  }

  std::vector<int64_t> positions;
  int64_t octaves;
  bool has_dead_ends;
  double most_nats;
  Scaler scaler;
  ActionCode code;
  at::Tensor candidates;  // [choices, action code]: where the search for the best action starts.
  Mlp correction;
  at::Tensor correction_scale;       // Its usual size.
  std::optional<Dynamics> dynamics;  // Version 4 has none, so its correction is the whole change.
};

// The log's steps from `rows`.
struct StepBatch {
  StepBatch(const TrainingLog& log, const at::Tensor& rows, const LearnedLookahead& lookahead)
      : from(log.observations.index_select(0, rows)),
        to(log.observations.index_select(0, rows + 1)),
        inputs(lookahead.Inputs(from, lookahead.code.Encode(log.actions.index_select(0, rows)))),
        dead(log.dead.index_select(0, rows + 1).to(at::kFloat)) {}

  at::Tensor from;
  at::Tensor to;
  at::Tensor inputs;
  at::Tensor dead;
};

// The loss is each column's distance, not its square, so that of two outcomes it finds the likelier
// and not a place between them.
void FitDynamics(const Fitting& fitting, const LearnedLookahead& lookahead,
                 const Dynamics& dynamics) {
  const StepBatch sample(
      fitting.log, TrainingLog::Draw(fitting.log.training_rows, 8192, fitting.rng), lookahead);
  const at::Tensor changes = (sample.to - sample.from).abs_();
  dynamics.units.copy_(changes.sum(0) / (changes > 0).sum(0).clamp_min(1));
  const at::Tensor per_unit = dynamics.units.reciprocal().masked_fill_(dynamics.units < 1e-30, 0);
  fitting.Regress(
      dynamics.network, fitting.settings.behaviour_updates, [&](const at::Tensor& rows) {
        const StepBatch steps(fitting.log, rows, lookahead);
        const at::Tensor outputs = dynamics.network(steps.inputs);
        const at::Tensor error =
            at::smooth_l1_loss(outputs.slice(1, 0, -1), (steps.to - steps.from) * per_unit,
                               at::Reduction::Mean, /*beta=*/0.1);
        return lookahead.has_dead_ends
                   ? error + at::binary_cross_entropy_with_logits(outputs.select(1, -1), steps.dead)
                   : error;
      });
}

// On steps that reach no dead end.
void FitCorrection(const Fitting& fitting, const Estimate& estimate, LearnedLookahead& lookahead) {
  const TrainingLog& log = fitting.log;
  const int64_t updates = fitting.settings.behaviour_updates;
  const at::Tensor rows =
      log.training_rows.masked_select(~log.dead.index_select(0, log.training_rows + 1));
  lookahead.correction_scale.zero_();
  if (rows.size(0) == 0) return;
  const StepBatch steps(
      log,
      rows.index_select(0, fitting.rng.Permutation(rows.size(0))
                               .slice(0, 0, fitting.AtMost(kStepsPerUpdate * updates))),
      lookahead);
  const at::Tensor arrivals = [&] {
    const c10::NoGradGuard constant;
    return lookahead.StepFrom(steps.from, steps.inputs).arrival;
  }();
  const at::Tensor missed =
      (fitting.Score(estimate, steps.to) - fitting.Score(estimate, arrivals)).unsqueeze(1);
  lookahead.correction_scale = missed.square().mean().sqrt();
  fitting.Regress(lookahead.correction, updates, steps.inputs,
                  missed / lookahead.correction_scale.clamp_min(1e-9));
}

}  // namespace

std::shared_ptr<Lookahead> FitLookahead(const Dataset& data, const ModelInfo& info,
                                        const Estimate& estimate, const std::stop_token& stop) {
  const TrainingLog log(data, info);
  TensorRng rng(DeriveSeed(info.seed, 0, 3));
  Progress progress("lookahead", 2 * info.settings.behaviour_updates);
  const Fitting fitting{
      .log = log, .settings = info.settings, .rng = rng, .progress = progress, .stop = stop};
  auto fitted = std::make_shared<LearnedLookahead>(info, ActionCode(log, Moments::Of(data.actions)),
                                                   true, rng);
  fitted->scaler.Standardise(Moments::Of(data.observations), fitted->positions, 3);
  if (!fitted->code.discrete())
    fitted->candidates = fitted->code.Encode(
        log.actions.index_select(0, TrainingLog::Draw(log.training_rows, kFirstCandidates, rng)));
  TrainingThreads(info.settings.threads).Run([&] {
    FitDynamics(fitting, *fitted, *fitted->dynamics);
    FitCorrection(fitting, estimate, *fitted);
  });
  return fitted;
}

std::shared_ptr<Lookahead> BlankLookahead(const ModelInfo& info, const TensorFile& stored) {
  const auto listed = stored.arrays.find("action.choices");
  const int64_t choices =
      listed == stored.arrays.end() ? 0 : std::ssize(listed->second.values) / info.action_size;
  TensorRng rng(0);
  return std::make_shared<LearnedLookahead>(
      info, ActionCode(info.action_size, std::min(choices, kMaxChoices)),
      stored.arrays.contains("dynamics.units"), rng);
}

}  // namespace empower
