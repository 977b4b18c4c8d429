#include "core/estimator/lookahead.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <utility>

#include "core/estimator/cells/action_code.h"
#include "core/estimator/cells/fitting.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "lib/data/float_rows.h"
#include "lib/nn/fourier_features.h"

namespace empower {
namespace {

constexpr const char* kPart = "lookahead.";
constexpr int64_t kFirstCandidates = 32;
constexpr int64_t kStepsPerUpdate = 32;  // How many of the log's steps are scored.

// [rows, 1]: 0 for a one-hot row, and NaN for one of zeros.
at::Tensor NanIfNoChoice(const at::Tensor& one_hots) {
  return one_hots.sum(1, true).log_().mul_(0);
}

class GainTable final : public Lookahead {
 public:
  GainTable(StateTable table, at::Tensor gains)
      : table_(std::move(table)), gains_(std::move(gains)) {}

  at::Tensor Gains(const at::Tensor& observations, const at::Tensor& actions) const override {
    const at::Tensor chosen = (actions.unsqueeze(1) == table_.choices).all(2).to(at::kFloat);
    const at::Tensor gains = gains_.index_select(0, table_.Nearest(observations));
    return ((gains * (gains > kUntried) * chosen).sum(1, true) + NanIfNoChoice(chosen)).squeeze(1);
  }
  at::Tensor BestActions(const at::Tensor& observations) const override {
    return table_.choices.index_select(
               0, gains_.index_select(0, table_.Nearest(observations)).argmax(1)) +
           NanIfBad(observations);
  }
  void Name(NamedTensors& tensors) const override { tensors["table"] = gains_; }

 private:
  StateTable table_;
  at::Tensor gains_;
};

// An action changes Ê by little beside Ê's own range, so the network learns only that change.
struct GainNetwork final : Lookahead {
  GainNetwork(const ModelInfo& info, ActionCode action_code, TensorRng& rng)
      : positions(std::ssize(info.position_columns) <= 6 ? info.position_columns
                                                         : std::vector<int64_t>()),
        octaves(info.settings.position_octaves),
        scaler(info.observation_size, at::kCPU),
        code(std::move(action_code)),
        candidates(code.discrete() ? at::eye(code.size())
                                   : at::zeros({kFirstCandidates, code.size()})),
        network(info.settings.Shape(
                    info.observation_size + FourierFeatureCount(positions, octaves) + code.size(),
                    1, false),
                rng, 0.1),
        scale(at::ones({})) {}

  at::Tensor Features(const at::Tensor& observations) const {
    return WithFourierFeatures(scaler(observations), positions, octaves);
  }
  at::Tensor Inputs(const at::Tensor& observations, const at::Tensor& actions) const {
    return at::cat({Features(observations), code.Encode(actions).clamp(-1, 1)}, 1);
  }

  at::Tensor Gains(const at::Tensor& observations, const at::Tensor& actions) const override {
    const at::Tensor gains = scale * network(Inputs(observations, actions));
    return (code.discrete() ? gains + NanIfNoChoice(code.Encode(actions)) : gains).squeeze(1);
  }

  at::Tensor BestActions(const at::Tensor& observations) const override {
    const at::Tensor features = Features(observations);
    at::Tensor best = BestOf(features, candidates.expand({features.size(0), -1, -1}));
    for (int round = 0; round < 2 && !code.discrete(); ++round)
      best = BestOf(features, at::stack({best, BestInEachColumn(features, best)}, 1));
    return code.Decode(best) + NanIfBad(features);
  }

  // Of codes [rows, choices, size], as [rows, size].
  at::Tensor BestOf(const at::Tensor& features, const at::Tensor& codes) const {
    return codes.take_along_dim(network.WithEach(features, codes.contiguous()).argmax(1, true), 1)
        .squeeze(1);
  }

  // For each column of `codes`, its best value on a grid while the others stay.
  at::Tensor BestInEachColumn(const at::Tensor& features, const at::Tensor& codes) const {
    const at::Tensor grid = at::linspace(-1, 1, 9);
    const at::Tensor best = codes.clone();
    for (int64_t column = 0; column < code.size(); ++column) {
      const at::Tensor tried = codes.unsqueeze(1).repeat({1, grid.size(0), 1});
      tried.select(2, column).copy_(grid);
      best.select(1, column).copy_(BestOf(features, tried).select(1, column));
    }
    return best;
  }

  void Name(NamedTensors& tensors) const override {
    scaler.Name("input", tensors);
    code.Name(tensors);
    network.Name("network", tensors);
    tensors["candidates"] = candidates;
    tensors["scale"] = scale;
  }

  std::vector<int64_t> positions;
  int64_t octaves;
  Scaler scaler;
  ActionCode code;
  at::Tensor candidates;  // [choices, action code]: where the search for the best action starts.
  Mlp network;
  at::Tensor scale;  // The usual size of a gain.
};

// About `count` rows that have a next one, in short runs so that few more need to be scored.
at::Tensor SomeSteps(const TrainingLog& log, int64_t count, TensorRng& rng) {
  constexpr int64_t kRun = 16;
  const at::Tensor all = at::arange(log.last_rows.size(0));
  const at::Tensor steps = all.masked_select(all < log.last_rows);
  const at::Tensor runs =
      rng.Permutation((steps.size(0) + kRun - 1) / kRun).slice(0, 0, (count + kRun - 1) / kRun);
  const at::Tensor places = ((kRun * runs.unsqueeze(1)) + at::arange(kRun)).flatten();
  return steps.index_select(0, places.masked_select(places < steps.size(0)));
}

// Ê(s′) − Ê(s) for each of these steps, as [steps, 1]. A dead end's Ê is 0.
at::Tensor ChangesOver(const at::Tensor& steps, const Estimate& estimate, const Fitting& fitting) {
  const TrainingLog& log = fitting.log;
  const at::Tensor rows = at::zeros_like(log.dead)
                              .index_fill_(0, at::cat({steps, steps + 1}), true)
                              .nonzero()
                              .squeeze(1);
  const std::vector<at::Tensor> slices = rows.split(estimate.slice_states());
  const at::Tensor values = at::zeros({log.dead.size(0)});
  auto* const each = values.data_ptr<float>();
  ShareOut(std::ssize(slices), [&](int64_t i) {
    if (fitting.stop.stop_requested()) return;
    const c10::NoGradGuard constant;
    for (const auto* row = slices[i].const_data_ptr<int64_t>();
         const float value :
         ToVector(estimate.Empowerment(log.observations.index_select(0, slices[i]))))
      each[*row++] = value;
  });
  values.masked_fill_(log.dead, 0);
  return (values.index_select(0, steps + 1) - values.index_select(0, steps)).unsqueeze(1);
}

}  // namespace

void Lookahead::Save(TensorFile& file) const {
  NamedTensors tensors;
  Name(tensors);
  TensorFile part;
  SaveTensors(tensors, part);
  file.AddPart(kPart, part);
}

absl::StatusOr<std::shared_ptr<Lookahead>> Lookahead::Load(const TensorFile& file,
                                                           const ModelInfo& info,
                                                           const Estimate& estimate) {
  const TensorFile part = file.Part(kPart);
  if (part.arrays.empty()) return nullptr;
  std::shared_ptr<Lookahead> lookahead;
  if (const auto* table = dynamic_cast<const StateTable*>(&estimate)) {
    lookahead = TableLookahead(*table, at::zeros({info.layout.states, info.layout.choices}));
  } else {
    const auto stored = part.arrays.find("action.choices");
    const int64_t choices =
        stored == part.arrays.end() ? 0 : std::ssize(stored->second.values) / info.action_size;
    TensorRng rng(0);
    lookahead = std::make_shared<GainNetwork>(
        info, ActionCode(info.action_size, std::min(choices, kMaxChoices)), rng);
  }
  NamedTensors tensors;
  lookahead->Name(tensors);
  RETURN_IF_ERROR(Within("lookahead", RestoreTensors(part, tensors)));
  return lookahead;
}

std::shared_ptr<Lookahead> TableLookahead(StateTable table, at::Tensor gains) {
  return std::make_shared<GainTable>(std::move(table), std::move(gains));
}

absl::StatusOr<std::shared_ptr<Lookahead>> FitLookahead(const Dataset& data, const ModelInfo& info,
                                                        const Estimate& estimate,
                                                        const std::stop_token& stop) {
  constexpr int64_t kBatchRows = 256;
  const int64_t updates = info.settings.behaviour_updates;
  const TrainingLog log(data, info);
  TensorRng rng(DeriveSeed(info.seed, 0, 3));
  Progress progress("lookahead", updates);
  const Fitting fitting{
      .log = log, .settings = info.settings, .rng = rng, .progress = progress, .stop = stop};
  auto fitted =
      std::make_shared<GainNetwork>(info, ActionCode(log, Moments::Of(data.actions)), rng);
  fitted->scaler.Standardise(Moments::Of(data.observations), fitted->positions, 3);
  const at::Tensor steps = SomeSteps(log, kStepsPerUpdate * updates, rng);
  const at::Tensor actions = log.actions.index_select(0, steps);
  if (!fitted->code.discrete())
    fitted->candidates = fitted->code.Encode(TrainingLog::Draw(actions, kFirstCandidates, rng));
  TrainingThreads(info.settings.threads).Run([&] {
    const at::Tensor changes = ChangesOver(steps, estimate, fitting);
    fitted->scale = changes.square().mean().sqrt();
    const at::Tensor targets = changes / fitted->scale.clamp_min(1e-9);
    const at::Tensor inputs = fitted->Inputs(log.observations.index_select(0, steps), actions);
    fitting.Minimise(fitted->network, updates, [&](int64_t /*update*/) {
      const at::Tensor batch = rng.Below(steps.size(0), {kBatchRows});
      return at::mse_loss(fitted->network(inputs.index_select(0, batch)),
                          targets.index_select(0, batch));
    });
  });
  RETURN_IF_ERROR(CheckNotStopped(stop));
  return fitted;
}

}  // namespace empower
