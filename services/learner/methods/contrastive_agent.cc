#include "services/learner/methods/contrastive_agent.h"

#include <ATen/ATen.h>

#include <cmath>

#include "lib/nn/operations.h"
#include "services/learner/methods/losses.h"
#include "services/learner/methods/stitching.h"

namespace empower {
namespace {

MlpShape CriticShape(const LearnerSettings& settings, int64_t inputs) {
  return {.inputs = inputs,
          .width = settings.width,
          .depth = settings.depth,
          .outputs = settings.embedding_size};
}

}  // namespace

struct ContrastiveAgent::Inputs {
  at::Tensor observations;
  at::Tensor actions;
  at::Tensor critic_goals;
  at::Tensor actor_goals;
  at::Tensor bonus_targets;
  at::Tensor noise;
  at::Tensor annealing;
  // With RND alone. The last two are for the rows that are online once there are any.
  at::Tensor has_online;  // 0 or 1.
  at::Tensor next_observations;
  at::Tensor next_noise;
};

ContrastiveAgent::ContrastiveAgent(const LearnerSettings& settings, const PolicySpec& spec,
                                   const Moments& moments, TensorRng& rng)
    : Agent(settings, spec, moments, rng),
      phis_(Ensemble(settings.critic_heads,
                     CriticShape(settings, policy_.state_features() + spec.action_size), rng)),
      psis_(Ensemble(settings.critic_heads, CriticShape(settings, policy_.goal_features()), rng)),
      bonus_(settings, policy_.state_features() + spec.action_size, rng),
      temperature_(settings.temperature,
                   settings.target_entropy * static_cast<double>(spec.action_size), rng.device()),
      adam_(WithParametersOf({policy_.actor.parameters(), temperature_.parameters()},
                             {phis_, psis_, bonus_.heads()})),
      runner_(rng.device()) {
  if (settings.method == "rnd") curiosity_.emplace(settings, policy_, rng);
}

at::Tensor ContrastiveAgent::Stitched(const AgentBatch& batch, const at::Tensor& goals,
                                      Rng& rng) const {
  const double chance = settings_.stitching.value_or(0);
  if (chance == 0) return goals;
  const std::vector<int64_t> positions = policy_.spec.GoalPositions();
  const auto positions_of = [&](const at::Tensor& rows) {
    return Matrix{.columns = std::ssize(positions), .values = ToVector(Columns(rows, positions))};
  };
  const Matrix starts = positions_of(Columns(batch.observations, policy_.spec.goal_columns));
  return goals.index_select(0, at::tensor(Stitch(starts, positions_of(goals), chance, rng)));
}

void ContrastiveAgent::Update(const AgentBatch& batch, Moment moment, TrainingThreads& threads) {
  TensorRng rng(moment.seed);
  Rng stitching(moment.seed);
  std::vector<at::Tensor> inputs = {batch.observations,
                                    batch.actions,
                                    Stitched(batch, batch.critic_goals, stitching),
                                    Stitched(batch, batch.actor_goals, stitching),
                                    batch.bonus_targets,
                                    rng.Normal(batch.actions.sizes()),
                                    bonus_.Annealing(moment.progress)};
  if (curiosity_.has_value()) {
    const int64_t online = settings_.online_rows();
    inputs.insert(
        inputs.end(),
        {at::tensor(batch.offline_rows < batch.actions.size(0) ? 1.0F : 0.0F).squeeze(),
         batch.span_observations.slice(0, -online), rng.Normal({online, batch.actions.size(1)})});
  }
  sums_.Begin(!UsesKernels(temperature_.parameters()));
  runner_.Run(inputs, threads, [&](std::vector<at::Tensor> in) {
    in.resize(10);
    Step({in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7], in[8], in[9]});
  });
}

at::Tensor ContrastiveAgent::ActorLoss(const Inputs& in, const at::Tensor& states,
                                       const at::Tensor& goals, Readings& readings) const {
  const auto [actions, log_density] = policy_.Policy(states, goals).Draw(in.noise);
  const Pull critic = Pull::Of(actions, [&](const at::Tensor& free) {
    return (phis_[0].Frozen()(at::cat({states, free}, 1)) * psis_[0].Frozen()(goals))
               .sum(1)
               .mean() /
           std::sqrt(static_cast<double>(settings_.embedding_size));
  });
  const Pull anchor =
      Pull::Of(actions, [&](const at::Tensor& free) { return AnchorLoss(free, in.actions); });
  std::vector<Pull> pulls = {critic,
                             anchor.Times(at::full_like(anchor.value, -settings_.anchor_weight)),
                             bonus_.Guide(states, actions, critic, in.annealing, readings)};
  if (curiosity_.has_value())
    pulls.push_back(curiosity_->Guide(states, actions, in.has_online, readings));
  const at::Tensor loss = temperature_.Loss(log_density) - SumOf(pulls, actions);
  readings.insert({{"actor_loss", loss.detach()},
                   {"actor_value", critic.value},
                   {"critic_pull", critic.Strength()},
                   {"anchor_loss", anchor.value},
                   {"anchor_pull", pulls[1].Strength()},
                   {"entropy", -log_density.detach().mean()},
                   {"temperature", temperature_.value()}});
  return loss;
}

void ContrastiveAgent::Step(const Inputs& in) {
  const at::Tensor states = policy_.StateFeatures(in.observations);
  const at::Tensor goals = policy_.GoalFeatures(in.actor_goals);
  const at::Tensor taken = at::cat({states, in.actions}, 1);
  const auto contrast =
      settings_.critic_loss == "softmax" ? SoftmaxContrastiveLoss : BinaryContrastiveLoss;

  std::vector<UpdateTask> tasks = {
      [&](Readings& own) { ActorLoss(in, states, goals, own).backward(); }};
  for (size_t head = 0; head < phis_.size(); ++head) {
    tasks.emplace_back([&, head](Readings& own) {
      own["critic_loss"] = Backward(contrast(
          PairLogits(phis_[head](taken), psis_[head](policy_.GoalFeatures(in.critic_goals)))));
    });
  }
  bonus_.AddFitting(taken, in.bonus_targets, tasks);
  if (curiosity_.has_value()) {
    tasks.emplace_back([&, &curiosity = *curiosity_](Readings& own) {
      const int64_t online = in.next_observations.size(0);
      const at::Tensor next = policy_.StateFeatures(in.next_observations);
      const SquashedGaussian policy(
          policy_.actor.Frozen()(at::cat({next, goals.slice(0, -online)}, 1)));
      curiosity.Fit({.taken = taken.slice(0, -online),
                     .next_observations = in.next_observations,
                     .next_taken = at::cat({next, policy.Draw(in.next_noise).action}, 1),
                     .weight = in.has_online},
                    own);
    });
  }
  sums_.Run(tasks);
  adam_.Step(settings_.learning_rate);
  if (curiosity_.has_value()) curiosity_->Step();
  averaged_.actor.MoveTowards(policy_.actor, settings_.averaging);
}

NamedTensors ContrastiveAgent::Tensors() const {
  NamedTensors tensors = PolicyTensors();
  tensors["log_temperature"] = temperature_.parameters();
  NameEach("phi", phis_, tensors);
  NameEach("psi", psis_, tensors);
  NameEach("bonus", bonus_.heads(), tensors);
  adam_.Name("adam", tensors);
  if (curiosity_.has_value()) curiosity_->Name(tensors);
  return tensors;
}

}  // namespace empower
