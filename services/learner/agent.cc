#include "services/learner/agent.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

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
      adam_(Parameters()) {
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

at::Tensor Agent::CriticLoss(const AgentBatch& batch, const at::Tensor& states,
                             Readings& readings) const {
  const at::Tensor inputs = at::cat({states, batch.actions}, 1);
  const at::Tensor goals = policy_.GoalFeatures(batch.critic_goals);
  const auto contrast =
      settings_.critic_loss == "softmax" ? SoftmaxContrastiveLoss : BinaryContrastiveLoss;
  at::Tensor critic = at::zeros({}, states.options());
  for (size_t i = 0; i < phis_.size(); ++i) {
    critic = critic + contrast(PairLogits(phis_[i](inputs), psis_[i](goals)));
  }
  at::Tensor bonus = at::zeros({}, states.options());
  for (const Mlp& head : bonuses_) {
    bonus = bonus + BonusLoss(head(inputs).squeeze(1), batch.bonus_targets);
  }

  readings["critic_loss"] = critic.detach();
  readings["bonus_loss"] = bonus.detach();
  readings["bonus_target_variance"] =
      BonusLoss(batch.bonus_targets.nanmean().nan_to_num(), batch.bonus_targets);
  return critic + bonus;
}

at::Tensor Agent::ActorLoss(const AgentBatch& batch, const at::Tensor& states,
                            const at::Tensor& noise, Readings& readings) const {
  const at::Tensor goals = policy_.GoalFeatures(batch.actor_goals);
  const SquashedGaussian policy = policy_.Policy(states, goals);
  const auto [actions, log_density] = policy.Draw(noise);
  // The actions as one term takes them, which records the mean length of that term's gradient.
  const auto pulled = [&readings, drawn = actions](const char* name) {
    const at::Tensor view = drawn.alias();
    view.register_hook([&readings, name](const at::Tensor& gradient) {
      readings[name] = at::linalg_vector_norm(gradient, 2, {1}).sum();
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

  readings["actor_loss"] = loss.detach();
  readings["actor_value"] = value.detach();
  readings["actor_bonus"] = bonus.detach();
  readings["anchor_loss"] = anchor.detach();
  readings["entropy"] = -log_density.detach().mean();
  readings["temperature"] = temperature_.value();
  return loss;
}

void Agent::Update(const AgentBatch& batch, uint64_t seed, TrainingThreads& threads) {
  const at::Tensor states = policy_.StateFeatures(batch.observations);
  Readings readings;
  Readings actor_readings;
  threads.Run([&] { CriticLoss(batch, states, readings).backward(); },
              [&] {
                const at::Tensor noise =
                    TensorRng(seed, states.device()).Normal(batch.actions.sizes());
                ActorLoss(batch, states, noise, actor_readings).backward();
              });
  adam_.Step(settings_.learning_rate);
  averaged_.actor.MoveTowards(policy_.actor, settings_.averaging);

  readings.merge(actor_readings);
  for (const auto& [name, value] : readings) {
    at::Tensor& sum = sums_[name];
    sum = sum.defined() ? sum + value : value;
  }
  ++summed_updates_;
}

std::map<std::string, double> Agent::TakeMeans() {
  const auto count = static_cast<double>(std::exchange(summed_updates_, 0));
  std::map<std::string, double> means;
  for (const auto& [name, sum] : std::exchange(sums_, {})) means[name] = sum.item<double>() / count;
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
