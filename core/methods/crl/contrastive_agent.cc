#include "core/methods/crl/contrastive_agent.h"

#include <ATen/ATen.h>

#include <cmath>

#include "core/methods/crl/losses.h"
#include "core/methods/crl/stitching.h"
#include "lib/nn/operations.h"

namespace empower {
namespace {

std::vector<Mlp> Encoders(const LearnerSettings& settings, int64_t inputs, TensorRng& rng) {
  const Crl& crl = settings.of<Crl>();
  return Ensemble(crl.critic_heads, {inputs, settings.width, settings.depth, crl.embedding_size},
                  rng);
}

}  // namespace

ContrastiveAgent::ContrastiveAgent(const LearnerSettings& settings, const LearningProblem& problem,
                                   TensorRng& rng)
    : Agent(settings, problem, settings.of<Crl>().temperature, rng),
      crl_(settings.of<Crl>()),
      stitching_(crl_.StitchingFor(problem)),
      phis_(Encoders(settings, policy_.state_features() + policy_.choice_size(), rng)),
      psis_(Encoders(settings, policy_.goal_features(), rng)),
      bonus_(settings.bonus, policy_.state_features() + policy_.choice_size(), rng),
      adam_(WithParametersOf({policy_.actor.parameters(), temperature_.parameters()},
                             {phis_, psis_, bonus_.heads()})),
      runner_(rng.device()) {}

void ContrastiveAgent::Update(const AgentBatch& batch, UpdateInfo update,
                              TrainingThreads& threads) {
  TensorRng rng(update.seed);
  diagnostics_.Begin(!UsesKernels(temperature_.parameters()));
  runner_.Run(InputsOf(batch, update, rng), threads, [&](const NamedTensors& in) {
    const at::Tensor states = policy_.StateFeatures(in.at("observations"));
    const Features features{.states = states,
                            .goals = policy_.GoalFeatures(in.at("actor_goals")),
                            .taken = at::cat({states, in.at("actions")}, 1)};
    diagnostics_.Run(Tasks(in, features));
    ApplyGradients();
  });
}

at::Tensor ContrastiveAgent::Stitched(const at::Tensor& observations, const at::Tensor& goals,
                                      Rng& rng) const {
  if (stitching_ == 0) return goals;
  const std::vector<int64_t> positions = policy_.spec.GoalPositions();
  const auto positions_of = [&](const at::Tensor& rows) {
    return Matrix{.columns = std::ssize(positions), .values = ToVector(Columns(rows, positions))};
  };
  const Matrix starts = positions_of(Columns(observations, policy_.spec.goal_columns));
  return goals.index_select(0, at::tensor(Stitch(starts, positions_of(goals), stitching_, rng)));
}

NamedTensors ContrastiveAgent::InputsOf(const AgentBatch& batch, UpdateInfo update,
                                        TensorRng& rng) const {
  NamedTensors in = batch.fields;
  const std::vector<at::Tensor> goals = in.extract("goals").mapped().chunk(2, 1);
  Rng stitching(update.seed);
  in["critic_goals"] = Stitched(in.at("observations"), goals[0], stitching);
  in["actor_goals"] = Stitched(in.at("observations"), goals[1], stitching);
  in["noise"] = rng.Normal(in.at("actions").sizes());
  in["annealing"] = bonus_.Annealing(update.progress);
  return in;
}

std::vector<ObjectiveTerm> ContrastiveAgent::ActorTerms(const NamedTensors& in,
                                                        const Features& features,
                                                        const at::Tensor& actions,
                                                        Diagnostics& diagnostics) const {
  const ObjectiveTerm critic = ObjectiveTerm::Of(actions, [&](const at::Tensor& free) {
    const at::Tensor phi = phis_[0].Frozen()(at::cat({features.states, free}, 1));
    const at::Tensor psi = psis_[0].Frozen()(features.goals);
    return (phi * psi).sum(1).mean() / std::sqrt(static_cast<double>(crl_.embedding_size));
  });
  const ObjectiveTerm gap = ObjectiveTerm::Of(
      actions, [&](const at::Tensor& free) { return AnchorLoss(free, in.at("actions")); });
  const ObjectiveTerm anchor = gap.Times(at::full_like(gap.value, -crl_.anchor_weight));
  diagnostics.insert({{"anchor_loss", gap.value}, {"anchor_pull", anchor.GradientNorm()}});
  return {critic, anchor,
          bonus_.Guide(features.states, actions, critic, in.at("annealing"), diagnostics)};
}

std::vector<UpdateTask> ContrastiveAgent::Tasks(const NamedTensors& in, const Features& features) {
  const auto contrast =
      crl_.critic_loss == "softmax" ? SoftmaxContrastiveLoss : BinaryContrastiveLoss;
  std::vector<UpdateTask> tasks = {[&](Diagnostics& own) {
    const auto draw = policy_.Policy(features.states, features.goals).Draw(in.at("noise"));
    ActorLoss(draw, ActorTerms(in, features, draw.action, own), own).backward();
  }};
  for (size_t head = 0; head < phis_.size(); ++head) {
    tasks.emplace_back([&, head, contrast](Diagnostics& own) {
      const at::Tensor goals = policy_.GoalFeatures(in.at("critic_goals"));
      own["critic_loss"] =
          Backward(contrast(PairLogits(phis_[head](features.taken), psis_[head](goals))));
    });
  }
  bonus_.AddFitting(features.taken, in.at("bonus_targets"), tasks);
  return tasks;
}

void ContrastiveAgent::ApplyGradients() {
  adam_.Step(settings_.learning_rate);
  averaged_.actor.MoveTowards(policy_.actor, settings_.averaging);
}

NamedTensors ContrastiveAgent::Tensors() const {
  NamedTensors tensors = PolicyTensors();
  NameEach("phi", phis_, tensors);
  NameEach("psi", psis_, tensors);
  NameEach("bonus", bonus_.heads(), tensors);
  adam_.Name("adam", tensors);
  return tensors;
}

}  // namespace empower
