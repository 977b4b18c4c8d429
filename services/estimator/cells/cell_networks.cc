#include "services/estimator/cells/cell_networks.h"

#include <ATen/ATen.h>

#include <utility>
#include <vector>

#include "lib/nn/operations.h"

namespace empower {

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
                            ActionCode(info.action_size, info.layout.choices), rng),
                   at::eye(info.layout.live_cells + info.layout.dead_cells), rng) {}

CellNetworks::CellNetworks(const ModelInfo& info, SkillSet skill_set, at::Tensor cell_reach,
                           TensorRng& rng)
    : skills(std::move(skill_set)),
      reach(std::move(cell_reach)),
      futures(FutureNetwork(info.settings, skills, rng).Clone()) {}

at::Tensor CellNetworks::LogReach(const at::Tensor& context) const {
  const int64_t first = skills.cells.scaler.Varying().size(1);
  const at::Tensor shares = context.slice(1, first, first + reach.size(0));
  return (shares.mm(reach) / shares.sum(1, true)).add_(1e-6).log_();
}

SkillView CellNetworks::ViewOf(const FutureNetwork& network, const at::Tensor& context,
                               const at::Tensor& effects, const at::Tensor& policy) const {
  return {.heads = network.heads,
          .hidden = network.trunk.WithEach(context, effects),
          .policy = policy.contiguous(),
          .log_reach = LogReach(context)};
}

at::Tensor CellNetworks::Empowerment(const at::Tensor& observations) const {
  std::vector<at::Tensor> values;
  for (const at::Tensor& slice : observations.split(slice_states())) {
    const Options options = skills.OptionsIn(slice);
    values.push_back(Information(SkillFutures(ViewOf(futures, options.context, options.effects,
                                                     skills.Choose(options).policy))) +
                     NanIfBad(options.context).squeeze(1));
  }
  return at::cat(values);
}

at::Tensor CellNetworks::SkillActions(const at::Tensor& observations,
                                      const at::Tensor& chosen) const {
  constexpr int64_t kSliceStates = 256;
  std::vector<at::Tensor> actions;
  for (int64_t first = 0; first < observations.size(0); first += kSliceStates) {
    const Options options = skills.OptionsIn(observations.slice(0, first, first + kSliceStates));
    const at::Tensor weights =
        skills.Choose(options, chosen.slice(0, first, first + kSliceStates)).policy;
    actions.push_back(skills.code.Decode((weights.mT() * options.moves).sum(1)) +
                      NanIfBad(options.context));
  }
  return at::cat(actions);
}

void CellNetworks::Name(NamedTensors& tensors) const {
  skills.Name(tensors);
  tensors["cells.reach"] = reach;
  futures.Name("futures", tensors);
}

}  // namespace empower
