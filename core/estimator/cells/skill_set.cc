#include "core/estimator/cells/skill_set.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <utility>

#include "core/estimator/cells/fitting.h"
#include "lib/nn/fourier_features.h"

namespace empower {
namespace {

// Shares in cells change along the data and hardly across it, so values that are built on them do
// not run off into places that the log never saw.
constexpr double kShareGain = 3;
constexpr double kFourierGain = 3;

// A move loses a factor of e when its value is this many deviations below the best move's.
constexpr double kAgreementWidth = 0.4;
constexpr double kNegligibleWeight = 0.01;

int64_t LandmarkCount(const SkillSet& skills) {
  return skills.cells.count() + skills.offsets.feature_count();
}

int64_t EffectSize(const FutureCells& cells) {
  return std::ssize(kLags) * std::min(std::ssize(cells.columns), kMostEffectCoordinates);
}

}  // namespace

SkillSet::SkillSet(const ModelInfo& info, FutureCells future_cells, Offsets column_offsets,
                   ActionCode action_code, TensorRng& rng)
    : cells(std::move(future_cells)),
      offsets(std::move(column_offsets)),
      code(std::move(action_code)),
      octaves(FewOrNone(cells.columns).empty() ? 0 : info.settings.position_octaves),
      anchors(code.discrete() ? at::eye(code.size())
                              : at::zeros({info.settings.moves, code.size()})),
      move_network(info.settings.Shape(
                       info.observation_size + LandmarkCount(*this) +
                           FourierFeatureCount(cells.columns, octaves),
                       move_count() + (code.discrete() ? 0 : code.size() + anchors.numel()), false),
                   rng, 0.05),
      effect_network(info.settings.Shape(move_network.shape().inputs + code.size(),
                                         1 + EffectSize(cells), false),
                     rng, 0.3),
      effect_scale(at::ones({})),
      landing(at::zeros({effect_size(), std::ssize(cells.columns)})),
      critic(info.settings.Shape(
                 info.observation_size + (2 * (LandmarkCount(*this) + effect_size())) + 1,
                 info.settings.skills),
             rng, 0.1),
      tie_tolerance(at::ones({})) {}

at::Tensor SkillSet::Landmarks(const at::Tensor& places) const {
  const at::Tensor shares = cells.SharesAt(places).mul_(kShareGain);
  return offsets.count() == 0 ? shares : at::cat({shares, offsets.Features(places)}, 1);
}

at::Tensor SkillSet::Features(const at::Tensor& observations) const {
  const at::Tensor states = cells.scaler(observations);
  return at::cat({states, Landmarks(Columns(states, cells.columns).contiguous())}, 1);
}

at::Tensor SkillSet::StatesIn(const at::Tensor& features) const {
  return features.slice(1, 0, cells.scaler.Varying().size(1));
}

at::Tensor SkillSet::SharesIn(const at::Tensor& features) const {
  return features.narrow(1, StatesIn(features).size(1), cells.count()) / kShareGain;
}

at::Tensor SkillSet::FineFeatures(const at::Tensor& features) const {
  if (octaves == 0) return features;
  const int64_t count = std::ssize(cells.columns);
  const at::Tensor fourier = WithFourierFeatures(kFourierGain * Columns(features, cells.columns),
                                                 AllColumns(count), octaves);
  return at::cat({features, fourier.slice(1, count)}, 1);
}

SkillSet::Moves SkillSet::MovesIn(const at::Tensor& fine_features) const {
  const at::Tensor outputs = move_network(fine_features);
  const int64_t rows = outputs.size(0);
  if (code.discrete()) return {.actions = anchors.expand({rows, -1, -1}), .logits = outputs};
  const std::vector<at::Tensor> parts =
      outputs.split_with_sizes({move_count(), code.size(), anchors.numel()}, 1);
  return {
      .usual = parts[1],
      .actions = parts[2].view({rows, move_count(), -1}) + anchors + parts[1].detach().unsqueeze(1),
      .logits = parts[0]};
}

at::Tensor SkillSet::Gated(const at::Tensor& outputs) {
  return outputs.slice(-1, 1) * (2 * outputs.slice(-1, 0, 1).sigmoid());
}

Options SkillSet::OptionsIn(const at::Tensor& observations, const at::Tensor& actions) const {
  const c10::NoGradGuard constant;
  const at::Tensor features = Features(observations);
  const at::Tensor fine_features = FineFeatures(features);
  const Moves moves = MovesIn(fine_features);
  Options options{.moves = moves.actions.clamp(-1, 1), .log_usage = moves.logits.log_softmax(1)};
  const at::Tensor displacements = Gated(effect_network.WithEach(fine_features, options.moves));
  const at::Tensor mean = displacements.mean(1);
  // An action's effect is tiny beside the future's extent. Networks are slow to find out that it
  // acts as a shift of place, and underrate it meanwhile, so they are told where it lands.
  const at::Tensor places = (Columns(features, cells.columns) + mean.mm(landing)).unsqueeze(1);
  const auto effects_of = [&](const at::Tensor& each) {
    const at::Tensor beyond = (each - mean.unsqueeze(1)).mul_(effect_scale > 0);
    const at::Tensor landmarks = Landmarks((places + beyond.matmul(landing)).flatten(0, 1));
    return at::cat({beyond * effect_scale, landmarks.unflatten(0, {each.size(0), -1})}, 2);
  };
  options.effects = effects_of(displacements);
  const at::Tensor size =
      options.effects.slice(2, 0, effect_size()).square().flatten(1).mean(1, true).sqrt_();
  options.context = at::cat({features, mean, size}, 1);
  if (actions.defined()) {
    const at::Tensor own = Gated(effect_network(at::cat({fine_features, code.Encode(actions)}, 1)));
    options.own_effect = effects_of(own.unsqueeze(1)).squeeze(1);
  }
  return options;
}

SkillSet::Choice SkillSet::Choose(const Options& options, const at::Tensor& only) const {
  const c10::NoGradGuard constant;
  at::Tensor values = critic.WithEach(options.context, options.effects);  // [n, M, K]
  if (only.defined()) values = values.take_along_dim(only.view({-1, 1, 1}), 2);
  const at::Tensor best = values.amax(1, true);
  const at::Tensor deviation = (values - values.mean(1, true)).square_().mean(1, true).sqrt_();
  const at::Tensor sharpness = (tie_tolerance + (kAgreementWidth * deviation)).reciprocal_();
  const at::Tensor logits = values.sub_(best).mul_(sharpness).clamp_min_(-30).add_(
      options.log_usage.unsqueeze(2).clamp_min(-20));

  // Moves of next to no weight get none, which saves most of the work of mixing them.
  const at::Tensor weights = logits.softmax(1).sub_(kNegligibleWeight).relu_();
  Choice choice{.policy = weights.div_(weights.sum(1, true)).mT().contiguous()};
  if (options.own_effect.defined()) {
    const at::Tensor own = critic(at::cat({options.context, options.own_effect}, 1));
    choice.agreement = ((own - best.squeeze(1)) * sharpness.squeeze(1)).clamp_(-30, 0).exp_();
    choice.usual_agreement = logits.exp_().sum(1);
  }
  return choice;
}

void SkillSet::Name(NamedTensors& tensors) const {
  cells.Name(tensors);
  offsets.Name(tensors);
  code.Name(tensors);
  tensors["moves.anchors"] = anchors;
  move_network.Name("moves", tensors);
  effect_network.Name("effects", tensors);
  tensors["effects.scale"] = effect_scale;
  tensors["effects.landing"] = landing;
  critic.Name("critic", tensors);
  tensors["critic.indifference"] = tie_tolerance;
}

}  // namespace empower
