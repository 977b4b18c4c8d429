#include "core/estimator/cells/cell_networks.h"

#include <ATen/ATen.h>

#include <utility>
#include <vector>

namespace empower {
namespace {

// [rows, 1]: for each standardised state, a number in [0, 1) that is as good as random along a
// path. Skills draw their moves by it, so they act as Ê assumes and a query still repeats.
at::Tensor UniformDrawsOf(const at::Tensor& states) {
  constexpr double kFrequency = 300;
  return (states * at::arange(2, states.size(1) + 2).sqrt())
      .sum(1, true)
      .mul_(kFrequency)
      .remainder_(1);
}

}  // namespace

FutureNetwork::FutureNetwork(const EstimatorSettings& settings, const SkillSet& skills,
                             TensorRng& rng)
    : trunk(settings.Shape(skills.critic.shape().inputs, settings.embedding_size), rng, 0.5),
      // All skills start with the same futures, so an untrained model's Ê is 0.
      heads((0.01 * rng.Normal({1, settings.embedding_size, skills.cells.count()}))
                .repeat({settings.skills, 1, 1})) {}

FutureNetwork FutureNetwork::Clone() const {
  FutureNetwork copy = *this;
  copy.trunk = trunk.Clone();
  copy.heads = heads.clone();
  return copy;
}

void FutureNetwork::MoveTowards(const FutureNetwork& other, double rate) {
  trunk.MoveTowards(other.trunk, rate);
  heads.lerp_(other.heads, rate);
}

void FutureNetwork::Name(const std::string& name, NamedTensors& tensors) const {
  trunk.Name(name, tensors);
  tensors[name + ".heads"] = heads;
}

CellNetworks::CellNetworks(const ModelInfo& info, TensorRng& rng)
    : CellNetworks(info,
                   SkillSet(info, FutureCells(info.observation_size, info.layout),
                            Offsets(std::ssize(info.layout.future_columns), info.layout.offsets),
                            ActionCode(info.action_size, info.layout.choices), rng),
                   at::eye(info.layout.live_cells + info.layout.dead_cells), rng) {
  if (info.layout.distilled) distilled.emplace(info, rng);
}

CellNetworks::CellNetworks(const ModelInfo& info, SkillSet skill_set, at::Tensor cell_reach,
                           TensorRng& rng)
    : skills(std::move(skill_set)),
      reach(std::move(cell_reach)),
      futures(FutureNetwork(info.settings, skills, rng).Clone()) {}

at::Tensor CellNetworks::LogReach(const at::Tensor& context) const {
  return skills.SharesIn(context).mm(reach).add_(1e-6).log_();
}

SkillView CellNetworks::ViewOf(const FutureNetwork& network, const at::Tensor& context,
                               const at::Tensor& effects, const at::Tensor& policy) const {
  return {.heads = network.heads,
          .hidden = network.trunk.WithEach(context, effects),
          .policy = policy.contiguous(),
          .log_reach = LogReach(context)};
}

at::Tensor CellNetworks::Empowerment(const at::Tensor& observations) const {
  if (distilled) return distilled->Empowerment(observations);
  return InBlocks(observations, slice_states(), [&](const at::Tensor& slice) {
    const Options options = skills.OptionsIn(slice);
    const SkillView view =
        ViewOf(futures, options.context, options.effects, skills.Choose(options).policy);
    return Information(SkillFutures(view)) + NanIfBad(options.context).squeeze(1);
  });
}

at::Tensor CellNetworks::SkillActions(const at::Tensor& observations,
                                      const at::Tensor& chosen) const {
  constexpr int64_t kSliceStates = 256;
  std::vector<at::Tensor> actions;
  for (int64_t first = 0; first < observations.size(0); first += kSliceStates) {
    const Options options = skills.OptionsIn(observations.slice(0, first, first + kSliceStates));
    const at::Tensor chances =
        skills.Choose(options, chosen.slice(0, first, first + kSliceStates)).policy.squeeze(1);
    const at::Tensor uniform = UniformDrawsOf(skills.StatesIn(options.context));
    const at::Tensor drawn =
        (chances.cumsum(1) <= uniform).sum(1).clamp_max_(skills.move_count() - 1);
    actions.push_back(skills.code.Decode(options.moves.index({at::arange(drawn.size(0)), drawn})) +
                      NanIfBad(options.context));
  }
  return at::cat(actions);
}

void CellNetworks::Name(NamedTensors& tensors) const {
  skills.Name(tensors);
  tensors["cells.reach"] = reach;
  futures.Name("futures", tensors);
  if (distilled) distilled->Name(tensors);
}

}  // namespace empower
