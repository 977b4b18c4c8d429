#include "services/learner/agent.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "lib/nn/operations.h"
#include "services/learner/losses.h"

namespace empower {
namespace {

std::vector<Mlp> Heads(int64_t count, const MlpShape& shape, TensorRng& rng,
                       double last_scale = 1) {
  std::vector<Mlp> heads;
  heads.reserve(count);
  for (int64_t i = 0; i < count; ++i) heads.emplace_back(shape, rng, last_scale);
  return heads;
}

MlpShape CriticShape(const LearnerSettings& settings, int64_t inputs) {
  return {.inputs = inputs,
          .width = settings.width,
          .depth = settings.depth,
          .outputs = settings.embedding_size};
}

}  // namespace

Agent::Agent(const LearnerSettings& settings, const PolicySpec& spec, const Moments& moments,
             TensorRng rng)
    : settings_(settings),
      policy_(spec, rng),
      averaged_(policy_),
      phis_(Heads(settings.critic_heads,
                  CriticShape(settings, policy_.state_features() + spec.action_size), rng)),
      psis_(Heads(settings.critic_heads, CriticShape(settings, policy_.goal_features()), rng)),
      bonuses_(Heads(settings.bonus_weight > 0 ? settings.bonus_heads : 0,
                     {.inputs = policy_.state_features() + spec.action_size,
                      .width = settings.bonus_width,
                      .depth = settings.bonus_depth,
                      .outputs = 1},
                     rng, 0.1)),
      temperature_(settings.temperature,
                   settings.target_entropy * static_cast<double>(spec.action_size), rng.device()),
      adam_(Parameters()),
      runner_(rng.device()) {
  averaged_.actor = policy_.actor.Clone();  // The scaler stays shared.
  if (settings.standardise) {
    policy_.scaler.Standardise(moments, spec.position_columns, settings.position_gain);
  }
}

std::vector<at::Tensor> Agent::Parameters() const {
  std::vector<at::Tensor> parameters = {policy_.actor.parameters(), temperature_.parameters()};
  for (const auto* heads : {&phis_, &psis_, &bonuses_}) {
    for (const Mlp& head : *heads) parameters.push_back(head.parameters());
  }
  return parameters;
}

at::Tensor Agent::CriticLoss(size_t head, const AgentBatch& batch, const at::Tensor& states) const {
  const auto contrast =
      settings_.critic_loss == "softmax" ? SoftmaxContrastiveLoss : BinaryContrastiveLoss;
  return contrast(PairLogits(phis_[head](at::cat({states, batch.actions}, 1)),
                             psis_[head](policy_.GoalFeatures(batch.critic_goals))));
}

at::Tensor Agent::BonusHeadLoss(size_t head, const AgentBatch& batch,
                                const at::Tensor& states) const {
  return BonusLoss(bonuses_[head](at::cat({states, batch.actions}, 1)).squeeze(1),
                   batch.bonus_targets);
}

at::Tensor Agent::ActorLoss(const AgentBatch& batch, const at::Tensor& states,
                            const at::Tensor& noise, Readings* readings) const {
  const at::Tensor goals = policy_.GoalFeatures(batch.actor_goals);
  const SquashedGaussian policy = policy_.Policy(states, goals);
  const auto [actions, log_density] = policy.Draw(noise);
  // The actions as one term takes them, which records the mean length of that term's gradient.
  const auto pulled = [readings, drawn = actions](const char* name) {
    if (readings == nullptr) return drawn;
    at::Tensor view = drawn.alias();
    view.register_hook([readings, name](const at::Tensor& gradient) {
      (*readings)[name] = at::linalg_vector_norm(gradient, 2, {1}).sum();
    });
    return view;
  };

  const at::Tensor phi = phis_[0].Frozen()(at::cat({states, pulled("critic_pull")}, 1));
  const at::Tensor value = (phi * psis_[0].Frozen()(goals)).sum(1).mean() /
                           std::sqrt(static_cast<double>(settings_.embedding_size));
  const at::Tensor bonus =
      bonuses_.empty() ? at::zeros({}, states.options())
                       : LowestOutput(bonuses_, at::cat({states, pulled("bonus_pull")}, 1)).mean();
  const at::Tensor anchor = AnchorLoss(pulled("anchor_pull"), batch.actions);
  const at::Tensor loss = temperature_.Loss(log_density) - value -
                          (settings_.bonus_weight * bonus) + (settings_.anchor_weight * anchor);

  if (readings != nullptr) {
    readings->insert({{"actor_loss", loss.detach()},
                      {"actor_value", value.detach()},
                      {"actor_bonus", bonus.detach()},
                      {"anchor_loss", anchor.detach()},
                      {"entropy", -log_density.detach().mean()},
                      {"temperature", temperature_.value()}});
  }
  return loss;
}

void Agent::Update(const AgentBatch& batch, uint64_t seed, TrainingThreads& threads) {
  // Readings cost a few percent of a small update, but a CUDA graph cannot leave them out.
  const bool measured = updates_++ % 8 == 0 || !UsesKernels(temperature_.parameters());
  runner_.Run({batch.observations, batch.actions, batch.critic_goals, batch.actor_goals,
               batch.bonus_targets, TensorRng(seed).Normal(batch.actions.sizes())},
              threads, [&](const std::vector<at::Tensor>& in) {
                Step({in[0], in[1], in[2], in[3], in[4]}, in[5], measured);
              });
  if (measured) ++summed_updates_;
}

void Agent::Step(const AgentBatch& batch, const at::Tensor& noise, bool measured) {
  const at::Tensor states = policy_.StateFeatures(batch.observations);
  std::vector<Readings> readings(1 + phis_.size() + bonuses_.size());  // Each task has its own.
  std::vector<std::function<void()>> tasks;
  const auto add = [&](const auto& task) {
    tasks.emplace_back([task, &own = readings[tasks.size()]] { task(own); });
  };
  add([&](Readings& own) {
    ActorLoss(batch, states, noise, measured ? &own : nullptr).backward();
  });
  for (size_t head = 0; head < phis_.size(); ++head) {
    add([&, head](Readings& own) {
      own["critic_loss"] = Backward(CriticLoss(head, batch, states));
    });
  }
  for (size_t head = 0; head < bonuses_.size(); ++head) {
    add([&, head](Readings& own) {
      own["bonus_loss"] = Backward(BonusHeadLoss(head, batch, states));
    });
  }
  SideBySide(tasks);
  adam_.Step(settings_.learning_rate);
  averaged_.actor.MoveTowards(policy_.actor, settings_.averaging);
  if (!measured) return;

  readings.push_back(
      {{"bonus_loss", at::zeros({}, states.options())},  // In case it has no heads.
       {"bonus_target_variance",
        BonusLoss(batch.bonus_targets.nanmean().nan_to_num(), batch.bonus_targets)}});
  for (const Readings& own : readings) {
    for (const auto& [name, reading] : own) {
      if (!sums_.contains(name)) sums_[name] = at::zeros_like(reading);
      sums_[name].add_(reading);
    }
  }
}

std::map<std::string, double> Agent::TakeMeans() {
  const auto count = static_cast<double>(std::exchange(summed_updates_, 0));
  updates_ = 0;
  std::map<std::string, double> means;
  for (const auto& [name, sum] : sums_) {
    means[name] = sum.item<double>() / count;
    sum.zero_();
  }
  return means;
}

bool Agent::IsFinite() const {
  at::Tensor total = at::zeros({}, temperature_.parameters().options());
  for (const at::Tensor& parameters : Parameters()) total += parameters.detach().sum();
  for (const auto& [name, sum] : sums_) total += sum;
  return std::isfinite(total.item<float>());
}

NamedTensors Agent::Tensors() const {
  NamedTensors tensors = {{"log_temperature", temperature_.parameters()}};
  policy_.Name(tensors);
  averaged_.actor.Name("averaged_actor", tensors);
  NameEach("phi", phis_, tensors);
  NameEach("psi", psis_, tensors);
  NameEach("bonus", bonuses_, tensors);
  adam_.Name("adam", tensors);
  return tensors;
}

}  // namespace empower
